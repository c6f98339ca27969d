package client

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// HasRecords reports whether the stream with this exact, unquoted name holds a record
// that the server can read. It tries one pull query, for up to 30 seconds, and so needs
// 7.2 and the right to read the topic. Any answer that leaves a doubt is an error.
func (c *Client) HasRecords(ctx context.Context, stream string) (bool, error) {
	b, err := c.newBatch([]string{"SELECT ROWTIME AS T FROM " + quote(stream) + " LIMIT 1;"}, nil)
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	parts, err := roundTrip[[]struct {
		Row          *struct{}
		FinalMessage string
		ErrorMessage *json.RawMessage // a string or an object
	}](ctx, c.service, b.request("query", c.last.Load()))
	if err != nil {
		return false, err
	}
	for _, part := range parts {
		if part.ErrorMessage != nil {
			reply := errorReply{Message: string(*part.ErrorMessage)}
			_ = json.Unmarshal(*part.ErrorMessage, &reply) // A string is shown as it is.
			return false, b.refusal(&b.statements[0], reply.Message)
		}
		if part.Row != nil || part.FinalMessage != "" {
			return part.Row != nil, nil
		}
	}
	return false, fmt.Errorf("%w: the query gave no row, and did not say that it was complete", errBadReply)
}
