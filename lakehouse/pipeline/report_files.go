package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/lakecopilot/lakecopilot/internal/store"
)

const (
	// reportErrorRetention is how long a stored report keeps its error, unless Options.Retention is set.
	reportErrorRetention = 30 * 24 * time.Hour
	expiredError         = "the message has expired; see monitoring.job_runs"
	// expiredRunName is the file beside the reports that holds the last run whose error has expired.
	expiredRunName = ".expired_run"
)

// reportName keeps a cluster's reports apart, since it counts its own runs.
func (o Options) reportName(run int64) string {
	if c := o.Cluster; c != nil {
		return fmt.Sprintf("_reports/%s%s/%06d.json", c.SchemaPrefix, strings.ToLower(c.Engine.DialectName()), run)
	}
	return fmt.Sprintf("_reports/%06d.json", run)
}

func saveReport(ctx context.Context, directory store.Store, name string, report *Report) error {
	text, err := json.MarshalIndent(report, "", "  ")
	if err == nil {
		err = directory.Put(ctx, name, bytes.NewReader(append(text, '\n')))
	}
	if err != nil {
		return fmt.Errorf("saving the run's report: %w", err)
	}
	return nil
}

// expireReportErrors removes the error, which may quote a cell, from each report before currentRun that is past the
// retention. It starts after the last report that it checked, so its cost does not grow with the number of runs.
func (o Options) expireReportErrors(ctx context.Context, directory store.Store, currentRun int64) error {
	cutoff := time.Now().Add(-*cmp.Or(o.Retention, new(reportErrorRetention)))
	watermarkName := path.Join(path.Dir(o.reportName(0)), expiredRunName)
	text, err := store.ReadAll(ctx, directory, watermarkName)
	if store.UnlessMissing(err) != nil {
		return err
	}
	watermark, _ := strconv.ParseInt(string(text), 10, 64) // 0 checks every report
	run := min(watermark, currentRun-1)
	for ; run+1 < currentRun; run++ {
		name := o.reportName(run + 1)
		entry, err := directory.Stat(ctx, name)
		if err == nil && entry.Modified.After(cutoff) {
			break
		} else if err == nil {
			err = removeReportError(ctx, directory, name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if run == watermark {
		return nil
	}
	return directory.Put(ctx, watermarkName, strings.NewReader(strconv.FormatInt(run, 10)))
}

func removeReportError(ctx context.Context, directory store.Store, name string) error {
	text, err := store.ReadAll(ctx, directory, name)
	if err != nil {
		return err
	}
	var report Report
	if err := json.Unmarshal(text, &report); err != nil || report.Error == "" {
		return err
	}
	report.Error = expiredError
	return saveReport(ctx, directory, name, &report)
}
