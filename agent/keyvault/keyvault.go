// Package keyvault reads keys from Azure Key Vault, by the names of the environment variables that
// would otherwise hold them.
//
// Call [New], then [Vault.Lookup] for each key.
package keyvault

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/security/keyvault/azsecrets"
)

// A Vault is one key vault. Goroutines may share it.
type Vault struct {
	host   string
	client *azsecrets.Client
}

// New returns the vault at an address such as https://NAME.vault.azure.net. It sends no request.
// options may be nil.
func New(address string, credential azcore.TokenCredential, options *azsecrets.ClientOptions) (*Vault, error) {
	at, err := url.Parse(address)
	if err != nil || at.Scheme != "https" || at.Host == "" || at.User != nil || at.RawQuery != "" || strings.Trim(at.Path, "/") != "" {
		return nil, errors.New("write the vault's address as https://NAME.vault.azure.net")
	}
	if credential == nil {
		return nil, errors.New("a vault needs a credential")
	}
	client, err := azsecrets.NewClient("https://"+at.Host, credential, options)
	if err != nil {
		return nil, err
	}
	return &Vault{at.Host, client}, nil
}

// Lookup returns the latest value of a variable's secret, less any space around it. A secret's name
// cannot hold underscores, so OPENAI_API_KEY is read from OPENAI-API-KEY. The value is empty if there
// is no such secret or it is disabled.
func (v *Vault) Lookup(ctx context.Context, variable string) (string, error) {
	name := strings.ReplaceAll(variable, "_", "-")
	secret, err := v.client.GetSecret(ctx, name, "", nil)
	if failure, ok := errors.AsType[*azcore.ResponseError](err); ok {
		err = explain(failure.RawResponse)
	}
	if err != nil {
		return "", fmt.Errorf("reading %s from %s: %w", name, v.host, err)
	}
	if secret.Value == nil {
		return "", nil
	}
	return strings.TrimSpace(*secret.Value), nil
}

// explain puts a refusal in one line. It returns nil for a secret that is absent or disabled.
func explain(response *http.Response) error {
	var reply struct {
		Error struct {
			Code, Message string
			InnerError    struct{ Code string }
		}
	}
	_ = runtime.UnmarshalAsJSON(response, &reply) // gateways answer with no body, or with HTML
	switch failure := reply.Error; {
	case failure.Code == "SecretNotFound", failure.InnerError.Code == "SecretDisabled":
		return nil
	case failure.InnerError.Code == "ForbiddenByRbac":
		return errors.New("the signed-in identity lacks the role Key Vault Secrets User")
	case failure.Message != "":
		return fmt.Errorf("the vault answered %d: %s", response.StatusCode, strings.Join(strings.Fields(failure.Message), " "))
	}
	return fmt.Errorf("the vault answered %s", response.Status)
}
