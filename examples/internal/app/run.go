package app

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// Run runs a program's command and returns its exit code. An interrupt ends the command's context,
// and a second one ends the process.
func Run(command *cobra.Command) int {
	paceCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	for _, sub := range command.Commands() {
		withUsage(sub)
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		command.Version = info.Main.Version
	}
	command.SilenceErrors, command.SilenceUsage = true, true
	if err := command.ExecuteContext(ctx); err != nil {
		_ = Print(command.ErrOrStderr(), command.Name()+": "+err.Error()) // there is nowhere left to report to
		return 1
	}
	return 0
}

// withUsage makes a wrong number of arguments say which are wanted.
func withUsage(command *cobra.Command) {
	check := command.Args
	if check == nil {
		return
	}
	command.Args = func(command *cobra.Command, args []string) error {
		if err := check(command, args); err != nil {
			return fmt.Errorf("%w; usage: %s", err, command.UseLine())
		}
		return nil
	}
}

// RunE makes a command's RunE of a function that needs the open App.
func (f *Flags) RunE(run func(command *cobra.Command, a *App, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a, err := f.Open(command.Context())
		if err != nil {
			return err
		}
		defer func() { Warn(command, a.Close()) }()
		return run(command, a, args)
	}
}

// Warn reports an error, if there is one, that leaves the command's result standing.
func Warn(command *cobra.Command, err error) {
	if err != nil {
		_ = Print(command.ErrOrStderr(), "warning: "+err.Error()) // there is nowhere left to report to
	}
}

// ProtectSQLComments returns a command line in which an argument such as "-- note\nSELECT 1" starts with a space,
// so that it is not parsed as a flag.
func ProtectSQLComments(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(arg, "--") && strings.Contains(arg, "\n") &&
			(name == "--" || strings.ContainsAny(name, " \t\r\n")) {
			args[i] = " " + arg
		}
	}
	return args
}
