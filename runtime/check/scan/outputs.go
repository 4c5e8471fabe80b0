package scan

import (
	"path"
	"slices"
	"strings"

	"snapback/runtime/check/layout"
)

// output is a file or folder to which a package's script has a compiler or a bundler write.
type output struct {
	path string
	// lacksInput is set if what the tool reads is not there, as in a published package.
	lacksInput bool
}

func outputsOf(tree *layout.Tree, pkg *layout.Package) (outputs []output) {
	for _, script := range pkg.Scripts {
		tool := -1
		words := strings.Fields(strings.NewReplacer("=", " ", `"`, "", "'", "", ";", " ; ").Replace(script))
		for i, word := range words {
			switch {
			case slices.Contains([]string{"babel", "swc", "tsc", "coffee", "esbuild", "rollup", "browserify", "tsup", "tsdown", "buble", "sucrase", "ncc"}, path.Base(word)):
				tool = i
			case word == "&&" || word == "||" || word == ";":
				tool = -1
			case tool >= 0 && i+1 < len(words) && slices.Contains([]string{"-d", "-o", ">", "--out-dir", "--outdir", "--out-file", "--outfile", "--dir", "--file", "--output"}, strings.ToLower(word)):
				input := words[tool+1]
				isPath := input[0] != '-' && !strings.ContainsAny(input, "*${>")
				// Output at the top lies among files written by hand.
				if to := path.Join(pkg.Dir, words[i+1]); !layout.Within(pkg.Dir, to) {
					outputs = append(outputs, output{to, isPath && !tree.Exists(path.Join(pkg.Dir, input))})
				}
			}
		}
	}
	return outputs
}
