package objectstore

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"

	"cloud.google.com/go/storage"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// translate marks an error as a store.Store must.
func translate(key string, err error) error {
	switch code := gcerrors.Code(err); {
	case err == nil:
		return nil
	case code == gcerrors.NotFound && !onlySeemsMissing(err):
		return fmt.Errorf("%s: %w: %w", key, fs.ErrNotExist, err)
	case code == gcerrors.FailedPrecondition && !collided(err):
		return fmt.Errorf("%s: %w", key, fs.ErrExist)
	}
	return fmt.Errorf("%s: %w", key, err)
}

// onlySeemsMissing reports the failures that gocloud calls NotFound although the object may exist.
// Believing one would take a table to end at an old commit.
func onlySeemsMissing(err error) bool {
	if _, isLookup := errors.AsType[*net.DNSError](err); isLookup {
		return true
	}
	if amazon, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return amazon.HTTPStatusCode() == http.StatusMovedPermanently // with a body that S3's client cannot read
	}
	google, ok := errors.AsType[*googleapi.Error](err)
	return ok && google.Code == http.StatusForbidden
}

// collided reports S3's answer to a conditional put that overlapped another request for its key.
// gocloud calls that FailedPrecondition, although the object may not exist.
func collided(err error) bool {
	answer, ok := errors.AsType[smithy.APIError](err)
	return ok && answer.ErrorCode() == "ConditionalRequestConflict"
}

// listedETag returns what gocloud's listings leave out.
func listedETag(object *blob.ListObject) string {
	var (
		amazon types.Object
		azure  container.BlobItem
		google storage.ObjectAttrs
	)
	switch {
	case object.As(&amazon):
		return aws.ToString(amazon.ETag)
	case object.As(&azure) && azure.Properties.ETag != nil:
		return string(*azure.Properties.ETag)
	case object.As(&google):
		return google.Etag
	}
	return fmt.Sprint(object.ModTime.UnixNano())
}
