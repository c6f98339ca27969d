package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/ksqldiff/ksqldiff/client"
)

func ExampleClient_Execute() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error_code": 40001, "message": "Cannot drop ORDERS.\n`+
			`The following streams and/or tables read from this source: [BIG_ORDERS]."}`)
	}))
	defer server.Close()

	c, err := client.New(server.URL, client.WithBasicAuth("key", "secret"))
	if err != nil {
		fmt.Println(err)
		return
	}
	_, err = c.Execute(context.Background(), []string{"DROP STREAM orders"}, nil)

	var blocked *client.BlockedError
	switch {
	case errors.As(err, &blocked):
		fmt.Println("drop these first:", blocked.Sources)
	case errors.Is(err, client.ErrOutcomeUnknown):
		fmt.Println("read the state before trying again")
	case err != nil:
		fmt.Println(err)
	}
	// Output: drop these first: [BIG_ORDERS]
}
