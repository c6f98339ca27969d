// Command reconcile keeps a ksqlDB cluster as a folder of scripts defines it, as
// an operator's loop does:
//
//	go run ./examples/reconcile http://localhost:8088 examples/shop/v1
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ksqldiff/ksqldiff/apply"
	"github.com/ksqldiff/ksqldiff/client"
	"github.com/ksqldiff/ksqldiff/script"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: reconcile URL PATH...")
	}
	c, err := client.New(os.Args[1], client.FromEnvironment())
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for ctx.Err() == nil {
		// After any failure, the next turn starts from what the server then holds.
		if err := reconcile(ctx, c, os.Args[2:], slog.Default()); err != nil {
			slog.Error("not reconciled", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(30 * time.Second):
		}
	}
}

// reconcile is one turn. It accepts no hazard, so a change that could lose
// anything is an error until a person applies it; apply.Allow would widen that.
func reconcile(ctx context.Context, c *client.Client, paths []string, logger *slog.Logger) error {
	desired, err := script.Load(paths)
	if err != nil {
		return err
	}
	result, err := apply.Reconcile(ctx, c, desired)
	for _, step := range result.Done {
		logger.Info("applied", "sql", step.SQL, "reason", step.Reason)
	}
	for _, notice := range result.Notices {
		logger.Warn(notice.String())
	}
	return err
}
