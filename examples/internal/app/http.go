package app

import (
	"context"
	"crypto/tls"
	"fmt"
	"reflect"

	"github.com/spf13/pflag"

	"github.com/lakecopilot/lakecopilot/agent/gateway"
)

// HTTPFlags say where a server listens and who may call it.
type HTTPFlags struct {
	Address         string
	Tokens          string
	Hosts           []string
	TLSCert, TLSKey string
	OAuth           gateway.OAuthOptions
}

// Register adds the flags to a command's set, and --max-concurrent to shared. Address is the default.
func (h *HTTPFlags) Register(set *pflag.FlagSet, shared *Flags) {
	set.StringVar(&h.Address, "http", h.Address, "serve HTTP at this `address`; a port alone means 127.0.0.1")
	set.StringVar(&h.Tokens, "tokens", "", "a YAML `file` of bearer tokens and their roles; required beyond loopback")
	set.StringArrayVar(&h.Hosts, "allow-host", nil, "a `name` by which clients reach the server; repeatable")
	set.StringVar(&h.TLSCert, "tls-cert", "", "serve HTTPS with this PEM certificate `file`")
	set.StringVar(&h.TLSKey, "tls-key", "", "the certificate's PEM key `file`")
	set.IntVar(&shared.MaxConcurrent, "max-concurrent", 0, "the most calls that run at once (default: twice the cores)")
}

// RegisterOAuth adds the flags of an OAuth resource server to a command's set.
func (h *HTTPFlags) RegisterOAuth(set *pflag.FlagSet) {
	o := &h.OAuth
	set.StringVar(&o.Issuer, "oauth-issuer", "", "accept the access tokens of the authorization server at this `URL`")
	set.StringVar(&o.Resource, "oauth-resource", "",
		"the `URL` that clients connect to, such as https://lake.example.com/mcp")
	set.StringVar(&o.Audience, "oauth-audience", "", "the `value` of the tokens' aud claim (default: the resource)")
	set.StringArrayVar(&o.Scopes, "oauth-scope", nil, "a `scope` that every token must have; repeatable")
	set.StringVar(&o.RoleClaim, "oauth-role-claim", "", "the `claim` that names the catalog's role (default: role)")
	set.StringVar(&o.DefaultRole, "oauth-default-role", "", "the `role` of a token without that claim")
	set.StringToStringVar(&o.Attributes, "oauth-attr", nil,
		"take an attribute from a claim, as `name=claim`; repeatable")
}

// HasOAuth reports whether any flag of RegisterOAuth is set.
func (h *HTTPFlags) HasOAuth() bool { return !reflect.ValueOf(h.OAuth).IsZero() }

// Listen opens the port. An OAuth issuer's keys are refreshed until ctx ends.
func (h *HTTPFlags) Listen(ctx context.Context, a *App) (*gateway.Gateway, error) {
	options := gateway.Options{Hosts: h.Hosts, Logger: a.Log}
	if h.Tokens != "" {
		var err error
		if options.Tokens, err = gateway.LoadTokens(h.Tokens, a.Agent); err != nil {
			return nil, err
		}
	}
	if oauth := h.OAuth; h.HasOAuth() {
		oauth.OnRefreshError = func(err error) {
			a.Log.Warn("the OAuth issuer's keys were not refreshed", "error", err)
		}
		var err error
		if options.OAuth, err = gateway.NewOAuth(ctx, a.Agent, oauth); err != nil {
			return nil, err
		}
	}
	if h.TLSCert != "" || h.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(h.TLSCert, h.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		options.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	return gateway.Listen(h.Address, options)
}
