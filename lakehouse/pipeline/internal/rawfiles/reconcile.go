package rawfiles

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/lakecopilot/lakecopilot/lakehouse/pipeline/internal/executor"
)

// Options configure Reconcile.
type Options struct {
	Run      int64
	Settings string // a loaded file with other settings is loaded again
	// LoadIdentical loads a file with the content of another, unless it is that file under a new name.
	LoadIdentical bool
}

// A Plan says how a bronze table must change.
type Plan struct {
	// Files is the next State.Files. The entries of Loads lack their columns and row counts.
	Files map[string]executor.LoadedFile
	Loads []executor.RawFile
	// Replacements lists the files whose rows go.
	Replacements []Replacement
	Duplicates   []Alias
	// OutdatedCopies have content that was loaded and then replaced at Original. They are skipped.
	OutdatedCopies []Alias
	Moves          []Alias
	Removed        []string // paths that were found by the last run and not by this one
}

// A Replacement pairs a loaded file with the path of the file that replaces it.
type Replacement struct {
	Path     string
	Previous executor.LoadedFile
}

// An Alias pairs a file's path with that under which the same content is known.
type Alias struct{ Path, Original string }

type reconciler struct {
	Plan
	Options
	hashes    map[string]fileHash            // by path
	unmatched map[string]executor.LoadedFile // loaded files that no present file accounts for yet
	// keysByLocation and keysByHash index the loaded files as the last run left them.
	keysByLocation map[string]string
	keysByHash     map[string][]string
	pathsByHash    map[string]string // of the files in Plan.Files
	// replacedPaths gives, by the hash of content that was replaced, the path at which that happened.
	replacedPaths map[string]string
}

// Reconcile compares a listing with the files that earlier runs recorded. A file is identified by its decompressed
// content; its path only decides which earlier content a changed file replaces.
func Reconcile(
	ctx context.Context, listing Listing, known map[string]executor.LoadedFile, options Options,
) (Plan, error) {
	r := &reconciler{
		Files: map[string]executor.LoadedFile{}, Options: options, unmatched: map[string]executor.LoadedFile{},
		keysByLocation: map[string]string{}, keysByHash: map[string][]string{}, pathsByHash: map[string]string{},
		replacedPaths: map[string]string{},
	}
	hashes, contentHashes, err := hashFiles(ctx, listing, known)
	if err != nil {
		return Plan{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(known)) {
		if entry := known[key]; entry.Batch > 0 {
			if hash, ok := contentHashes[entry.SHA256]; ok {
				entry.SHA256 = hash
			}
			r.unmatched[key], r.keysByLocation[entry.Location] = entry, key
			r.keysByHash[entry.SHA256] = append(r.keysByHash[entry.SHA256], key)
		} else if entry.ReplacedPath != "" {
			r.replacedPaths[entry.SHA256] = entry.ReplacedPath
		}
	}
	r.hashes = hashes
	if !options.LoadIdentical {
		if err := r.matchGrown(ctx, listing); err != nil {
			return Plan{}, err
		}
	}
	// Each pass takes the files that it accounts for, so that a stronger match is never preempted by a weaker one.
	remaining := slices.DeleteFunc(slices.Clone(listing.Files), r.matchUnchanged)
	isCopy, err := r.findCopies(ctx, listing.Store, remaining, known)
	if err != nil {
		return Plan{}, err
	}
	// A copy takes the rows of its original only if that is gone, and not if it has new content.
	remaining = slices.DeleteFunc(remaining, func(file File) bool { return !isCopy[file.Path] && r.matchMoved(file) })
	isReplacement := map[string]bool{}
	for _, file := range remaining {
		isReplacement[file.Path] = r.replacePrevious(file)
	}
	r.addFiles(slices.DeleteFunc(remaining, r.matchMoved), isReplacement)
	for _, key := range slices.Sorted(maps.Keys(r.unmatched)) {
		entry := r.unmatched[key]
		if entry.Location != "" {
			r.Removed = append(r.Removed, entry.Location)
		}
		entry.Location, entry.Tag = "", ""
		r.Files[key] = entry
	}
	return r.Plan, nil
}

// hashFiles returns the files' hashes by path, and the content hashes by that of the stored bytes, which format 1
// recorded. Hashing precedes loading, so a file that changes in between is loaded again by the next run.
func hashFiles(
	ctx context.Context, listing Listing, known map[string]executor.LoadedFile,
) (byPath map[string]fileHash, byStoredHash map[string]string, err error) {
	cached := map[[2]string]fileHash{}
	for _, entry := range known {
		if entry.Tag != "" {
			cached[[2]string{entry.Location, entry.Tag}] = fileHash{content: entry.SHA256, size: entry.Size}
		}
	}
	byPath, byStoredHash = map[string]fileHash{}, map[string]string{}
	for _, file := range listing.Files {
		hash, ok := cached[[2]string{file.Path, file.Tag}]
		if !ok {
			if hash, err = hashFile(ctx, listing.Store, file.Name, math.MaxInt64); err != nil {
				return nil, nil, err
			}
			byStoredHash[hash.stored] = hash.content
		}
		byPath[file.Path] = hash
	}
	return byPath, byStoredHash, nil
}

// matchGrown finds the removed files that are back with rows appended, as after an outage of their directory. Each then
// replaces its earlier rows, all of which it still has.
func (r *reconciler) matchGrown(ctx context.Context, listing Listing) error {
	removedKeys := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(r.unmatched)) {
		if entry := r.unmatched[key]; entry.Location == "" && entry.RowCount > 0 {
			removedKeys[entry.Path] = append(removedKeys[entry.Path], key)
		}
	}
	for _, file := range listing.Files {
		for _, key := range removedKeys[file.Path] {
			entry := r.unmatched[key]
			if r.keysByLocation[file.Path] != "" || entry.Size == 0 || entry.Size >= r.hashes[file.Path].size {
				continue
			}
			prefix, err := hashFile(ctx, listing.Store, file.Name, entry.Size)
			if err != nil {
				return err
			}
			if prefix.content == entry.SHA256 {
				r.keysByLocation[file.Path] = key
			}
		}
	}
	return nil
}

func (r *reconciler) matchUnchanged(file File) bool {
	entry, ok := r.unmatched[r.keysByLocation[file.Path]]
	if ok = ok && entry.SHA256 == r.hashes[file.Path].content; ok {
		r.keepRows(file, entry)
	}
	return ok
}

// matchMoved finds a loaded file that was renamed, compressed, or copied and then deleted.
func (r *reconciler) matchMoved(file File) bool {
	for _, key := range r.keysByHash[r.hashes[file.Path].content] {
		entry, ok := r.unmatched[key]
		// Files without rows are alike by nature. With LoadIdentical, only the modification time shows a rename.
		if !ok || entry.RowCount == 0 || r.LoadIdentical && entry.Modified != file.Modified {
			continue
		}
		// A file that another was renamed over, as in log rotation, counts as removed and keeps its rows.
		if entry.Location == "" {
			r.replacePrevious(file)
		}
		r.Moves = append(r.Moves, Alias{file.Path, entry.Path})
		r.keepRows(file, entry)
		return true
	}
	return false
}

// addFiles loads the files that match no loaded file, except duplicates and outdated copies.
func (r *reconciler) addFiles(files []File, isReplacement map[string]bool) {
	originals := map[string]File{} // by hash
	for _, file := range files {
		hash := r.hashes[file.Path].content
		if r.replacedPaths[hash] != "" && !isReplacement[file.Path] {
			continue
		}
		if other, ok := originals[hash]; !ok || isLikelyOriginal(file, other) {
			originals[hash] = file
		}
	}
	for _, file := range files {
		entry := executor.LoadedFile{Path: file.Path, SHA256: r.hashes[file.Path].content}
		switch original := cmp.Or(r.pathsByHash[entry.SHA256], originals[entry.SHA256].Path); {
		case r.LoadIdentical || original == file.Path:
			entry.Batch, r.Loads = r.Run, append(r.Loads, file.RawFile)
		case original != "":
			r.Duplicates = append(r.Duplicates, Alias{file.Path, original})
		default:
			entry.ReplacedPath = r.replacedPaths[entry.SHA256]
			r.OutdatedCopies = append(r.OutdatedCopies, Alias{file.Path, entry.ReplacedPath})
		}
		r.record(file, entry)
	}
}

// replacePrevious withdraws the rows of the file that the last run found at this path, unless it was moved. It reports
// whether it did.
func (r *reconciler) replacePrevious(file File) bool {
	previous, ok := r.unmatched[r.keysByLocation[file.Path]]
	if !ok {
		return false
	}
	delete(r.unmatched, previous.GetKey())
	r.Replacements = append(r.Replacements, Replacement{file.Path, previous})
	if previous.RowCount > 0 {
		r.replacedPaths[previous.SHA256] = file.Path
	}
	return true
}

// keepRows matches a file with a loaded one, and loads it again only if the settings changed.
func (r *reconciler) keepRows(file File, entry executor.LoadedFile) {
	delete(r.unmatched, entry.GetKey())
	if entry.Settings != r.Settings {
		r.Replacements, r.Loads = append(r.Replacements, Replacement{file.Path, entry}), append(r.Loads, file.RawFile)
		entry = executor.LoadedFile{Path: file.Path, Batch: r.Run, SHA256: entry.SHA256}
	}
	r.record(file, entry)
}

func (r *reconciler) record(file File, entry executor.LoadedFile) {
	entry.Location, entry.Tag, entry.Modified, entry.Settings = file.Path, file.Tag, file.Modified, r.Settings
	entry.Size = r.hashes[file.Path].size
	r.Files[entry.GetKey()] = entry
	if _, ok := r.pathsByHash[entry.SHA256]; !ok && (entry.RowCount > 0 || entry.Batch == r.Run) {
		r.pathsByHash[entry.SHA256] = file.Path
	}
}

// MarkRemoved returns known with the files that the listing lacks marked as removed, and whether there are any.
func MarkRemoved(listing Listing, known map[string]executor.LoadedFile) (map[string]executor.LoadedFile, bool) {
	isPresent := make(map[string]bool, len(listing.Files))
	for _, file := range listing.Files {
		isPresent[file.Path] = true
	}
	marked, isChanged := maps.Clone(known), false
	for key, entry := range known {
		if entry.Location != "" && entry.Batch > 0 && !isPresent[entry.Location] {
			entry.Location, entry.Tag, isChanged = "", "", true
			marked[key] = entry
		}
	}
	return marked, isChanged
}
