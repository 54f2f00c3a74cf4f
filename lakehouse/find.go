package lakehouse

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A place is a path in a root.
type place struct {
	root *root
	path string
}

func (p place) join(name string) place { return place{p.root, path.Join(p.path, name)} }
func (p place) String() string         { return strings.TrimSuffix(p.root.address+"/"+p.path, "/") }

// A location is where a table is stored.
type location struct {
	place
	name    string // as its path spells it
	format  Format
	isDir   bool
	sheet   string // of a workbook; empty for its only one
	guessed bool   // see folder.guessFormat
	lake    place  // the nearest folder above with records of published versions; zero for none
}

// isSecondary reports a location that yields its name to any other. A workbook and a Zstandard file usually lie
// beside the CSV file that was made from them, or they from it.
func (l location) isSecondary() bool {
	return l.guessed || l.format == XLSX || !l.isDir && fold(path.Ext(l.path)) == ".zst"
}

// A finder looks tables up for one call, during which it checks each folder once.
type finder struct {
	ctx     context.Context
	lake    *Lake
	folders map[place]*folder
	unread  *UnreadFile // what the last name sought would have meant, if that were read
}

func newFinder(ctx context.Context, l *Lake) *finder {
	return &finder{ctx: ctx, lake: l, folders: map[place]*folder{}}
}

func (f *finder) folder(at place) (*folder, error) {
	if known := f.folders[at]; known != nil {
		return known, nil
	}
	listed, err := at.root.folder(f.ctx, at.path)
	if err == nil {
		f.folders[at] = listed
	}
	return listed, err
}

// find returns the location of a table, or ErrNoTable.
func (f *finder) find(name string) (location, error) {
	var matches []location
	f.unread = nil
	for _, r := range f.lake.roots {
		top := location{root: r, isDir: true}
		found, err := f.search(top, fold(name))
		if err != nil {
			return location{}, err
		}
		if len(found) == 0 && fold(name) == fold(r.name) && f.folders[top.place].format != "" {
			top.name, top.format = r.name, f.resolveFormat(top.place, f.folders[top.place])
			found = []location{top}
		}
		matches = append(matches, found...)
	}
	if slices.ContainsFunc(matches, func(m location) bool { return !m.isSecondary() }) {
		matches = slices.DeleteFunc(matches, location.isSecondary)
	}
	switch len(matches) {
	case 0:
		if f.unread != nil {
			return location{}, f.unread
		}
		return location{}, ErrNoTable
	case 1:
		return matches[0], nil
	}
	return location{}, fmt.Errorf("the name fits both %s and %s; rename one of them", matches[0].place, matches[1].place)
}

// search returns the tables under a folder that the rest of a name can mean. A dot may separate
// folders or be part of a file's name.
func (f *finder) search(dir location, rest string) (matches []location, err error) {
	listed, err := f.folder(dir.place)
	if err != nil {
		return nil, err
	}
	if listed.isLake {
		dir.lake = dir.place
	}
	for _, c := range listed.unsupported {
		if fold(c.stem) == rest {
			f.unread = newUnsupportedFile(dir.join(c.Name))
		}
	}
	for end := range len(rest) + 1 {
		if end < len(rest) && rest[end] != '.' {
			continue
		}
		for _, c := range listed.byStem[rest[:end]] {
			var found []location
			if end == len(rest) {
				found, err = f.asTable(dir.child(c))
			} else if c.IsDir {
				found, err = f.search(dir.child(c), rest[end+1:])
			} else if formatOf(c.Name) == XLSX {
				found, err = f.findSheet(dir.child(c), rest[end+1:])
			}
			if err != nil {
				return nil, err
			}
			matches = append(matches, found...)
		}
	}
	return matches, nil
}

func (l location) child(c child) location {
	next := location{place: l.join(c.Name), name: c.stem, isDir: c.IsDir, lake: l.lake}
	if l.name != "" {
		next.name = l.name + "." + c.stem
	}
	if !c.IsDir {
		next.format = formatOf(c.Name)
	}
	return next
}

// asTable returns a location with its format, or nothing if it is no table.
func (f *finder) asTable(at location) ([]location, error) {
	if at.isDir {
		listed, err := f.folder(at.place)
		if err != nil {
			return nil, err
		}
		at.format, at.guessed = cmp.Or(f.resolveFormat(at.place, listed),
			listed.guessFormat()), listed.guessFormat() != ""
		if at.format == "" && slices.ContainsFunc(listed.children, func(c child) bool { return !c.IsDir }) {
			f.unread = &UnreadFile{at.String(), "a directory is one table only if it has nothing but Parquet, " +
				"CSV or JSON files, of one format and each once; name one of its files after it and a dot"}
		}
	}
	if at.format == "" {
		return nil, nil
	}
	return []location{at}, nil
}

// resolveFormat returns listed.format, unless the first file in the directory's partitions is CSV or JSON.
func (f *finder) resolveFormat(at place, listed *folder) Format {
	if !listed.partitioned {
		return listed.format
	}
	if cached := listed.partitionFormat.Load(); cached != nil {
		return *cached
	}
	format, walk := listed.format, partWalk{ctx: f.ctx, root: at.root, firstOnly: true}
	if walk.table(at.path, listed) == nil { // otherwise opening the table reports the error
		for name := range walk.files {
			if formatOf(name).isText() {
				format = formatOf(name)
			}
			listed.partitionFormat.Store(&format)
		}
	}
	return format
}
