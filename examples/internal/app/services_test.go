package app

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheVaultSuppliesOnlyMissingKeys(t *testing.T) {
	linked := readVault
	t.Cleanup(func() { readVault = linked })
	readVault = func(_ context.Context, address, variable string) (string, error) {
		if address != "https://127.0.0.1" {
			return "", errors.New("no such vault")
		}
		return "the vault's " + variable, nil
	}
	for _, test := range []struct{ vault, own, want, failure string }{
		{"", "", "", ""},
		{"typo", "mine\n", "mine", ""},
		{"https://127.0.0.1", "", "the vault's SOME_KEY", ""},
		{"typo", "", "", "LAKECOPILOT_KEY_VAULT: no such vault"},
	} {
		t.Setenv(VaultVariable, test.vault)
		t.Setenv("SOME_KEY", test.own)
		key, err := Secret(t.Context(), "SOME_KEY")
		if test.failure != "" {
			require.EqualError(t, err, test.failure)
		} else {
			require.NoError(t, err)
		}
		assert.Equal(t, test.want, key)
		assert.Equal(t, test.own, os.Getenv("SOME_KEY"))
	}
}
