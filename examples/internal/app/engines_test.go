//go:build !cloud

package app_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnEngineNeedsTheCloudTag(t *testing.T) {
	_, err := open(t, "--engine", "trinos://ana:hunter2@127.0.0.1/lake", "--no-catalog")
	assert.EqualError(t, err, "this program was built without the drivers that --engine needs; build it with -tags cloud")
}
