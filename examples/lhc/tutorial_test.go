package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lakecopilot/lakecopilot/examples/internal/app"
	"github.com/lakecopilot/lakecopilot/mcpadapter"
)

var rewriteTutorial = flag.Bool("rewrite-tutorial", false, "write the actual output into docs/tutorial.md")

var (
	// blockPattern captures a fenced block's file name, if the sentence before it gives one, its language and its body.
	blockPattern    = regexp.MustCompile("(?s)(?:Save this as `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```\n")
	mcpPattern      = regexp.MustCompile(`^mcp (.*) < (\S+) \| jq -r '\.result\.content\[\]\?\.text'$`)
	durationPattern = regexp.MustCompile(`in \d+\.\d+ s\.`)
)

// TestTutorial saves the files of docs/tutorial.md, runs the commands of its console blocks in order, and compares
// their output with the page. Blocks marked sh install and register programs, and are not run.
func TestTutorial(t *testing.T) {
	pagePath, err := filepath.Abs("../../docs/tutorial.md")
	require.NoError(t, err)
	content, err := os.ReadFile(pagePath)
	require.NoError(t, err)
	expected := strings.ReplaceAll(string(content), "\r\n", "\n")

	t.Chdir(t.TempDir())
	transcriptCount := 0
	actual := blockPattern.ReplaceAllStringFunc(expected, func(block string) string {
		match := blockPattern.FindStringSubmatch(block)
		switch fileName, language, body := match[1], match[2], match[3]; {
		case fileName != "":
			require.NoError(t, os.MkdirAll(filepath.Dir(fileName), 0o755))
			require.NoError(t, os.WriteFile(fileName, []byte(body), 0o644))
		case language == "console":
			transcriptCount++
			return "```console\n" + replayTranscript(t, body) + "```\n"
		default:
			require.Equal(t, "sh", language, "a block is neither a file nor a transcript:\n%s", block)
		}
		return block
	})
	require.NotZero(t, transcriptCount)

	if *rewriteTutorial {
		require.NoError(t, os.WriteFile(pagePath, []byte(actual), 0o644))
		return
	}
	assert.Equal(t, durationPattern.ReplaceAllString(expected, ""), durationPattern.ReplaceAllString(actual, ""),
		"if the new output is correct, run this test with -rewrite-tutorial")
}

// replayTranscript runs each line that starts with a prompt, and returns those lines with their actual output.
func replayTranscript(t *testing.T, transcript string) string {
	var result strings.Builder
	for line := range strings.Lines(transcript) {
		command, isCommand := strings.CutPrefix(strings.TrimSpace(line), "$ ")
		if !isCommand {
			continue
		}
		result.WriteString(line)
		if match := mcpPattern.FindStringSubmatch(command); match != nil {
			result.WriteString(runMCPSession(t, splitArguments(t, match[1]), match[2]))
			continue
		}
		arguments := splitArguments(t, command)
		require.Equal(t, "lhc", arguments[0], "unsupported command: %s", command)
		root := rootCommand()
		root.SetArgs(arguments[1:])
		root.SetOut(&result)
		root.SetErr(&result)
		app.Run(root) // a failure shows in the output
	}
	return result.String()
}

// splitArguments splits a command line at spaces outside double quotes.
func splitArguments(t *testing.T, command string) []string {
	reader := csv.NewReader(strings.NewReader(command))
	reader.Comma = ' '
	arguments, err := reader.Read()
	require.NoError(t, err)
	return arguments
}

// runMCPSession serves the messages in inputPath as the program mcp does, and returns the text of the tools' results.
func runMCPSession(t *testing.T, arguments []string, inputPath string) string {
	var flags app.Flags
	flagSet := pflag.NewFlagSet("mcp", pflag.ContinueOnError)
	flags.Register(flagSet)
	require.NoError(t, flagSet.Parse(arguments))
	application, err := flags.Open(t.Context())
	require.NoError(t, err)
	defer func() { assert.NoError(t, application.Close()) }()

	input, err := os.Open(inputPath)
	require.NoError(t, err)
	var output bytes.Buffer
	server := mcpadapter.NewServer(application.Tools(), nil)
	require.NoError(t, mcpadapter.ServeStream(t.Context(), server, input, &output))

	var text strings.Builder
	for line := range bytes.Lines(output.Bytes()) {
		var response struct {
			Result struct{ Content []struct{ Text string } }
		}
		require.NoError(t, json.Unmarshal(line, &response))
		for _, content := range response.Result.Content {
			text.WriteString(content.Text + "\n")
		}
	}
	return text.String()
}
