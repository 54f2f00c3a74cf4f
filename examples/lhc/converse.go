package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lakecopilot/lakecopilot/agent/llm"
	"github.com/lakecopilot/lakecopilot/examples/internal/app"
)

// converse answers each line of stdin in the light of those before. At a terminal it prompts, and goes
// on after an error. Otherwise an error ends it, since the next line may build on the one that failed.
func converse(command *cobra.Command, assistant *llm.Assistant, show func(*llm.Answer) error) error {
	ctx, in := command.Context(), command.InOrStdin()
	file, _ := in.(*os.File)
	interactive := file != nil && isatty.IsTerminal(file.Fd())
	if interactive {
		command.PrintErrln(`Ask a question, then follow it up. A number picks a reading, "new" starts afresh, ` +
			`and "exit" ends.`)
	} else {
		in = transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	}

	var conversation llm.Conversation
	lines := bufio.NewScanner(in)
	for number := 1; ; number++ {
		if interactive {
			command.PrintErr("\n> ")
		}
		question, err := nextLine(ctx, lines)
		switch word := strings.ToLower(question); {
		case errors.Is(err, io.EOF), word == "exit", word == "quit", interactive && errors.Is(err, context.Canceled):
			return nil
		case err != nil:
			return fmt.Errorf("line %d: %w", number, err)
		case word == "new":
			conversation = nil
			continue
		case word == "":
			continue
		}
		answer, err := assistant.FollowUp(ctx, conversation, question)
		switch {
		case err == nil:
			conversation, err = conversation.With(question, answer), show(answer)
		case interactive:
			err = app.Print(command.ErrOrStderr(), err.Error())
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
}

// nextLine returns when ctx ends, which a read from a terminal does not.
func nextLine(ctx context.Context, lines *bufio.Scanner) (string, error) {
	scanned := make(chan bool, 1)
	go func() { scanned <- lines.Scan() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-scanned:
		if !ok {
			return "", cmp.Or(lines.Err(), io.EOF)
		}
		return strings.TrimSpace(lines.Text()), nil
	}
}
