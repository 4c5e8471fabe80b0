package source

import (
	"strings"
	"testing"
)

func FuzzParseComponent(f *testing.F) {
	for _, seed := range []string{"<script>import 'a'\n</script>", "<!-- <script", "<p>\n<script src='a'\n/>\n<script lang=ts>\nimport 'b'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := ParseComponent("a.vue", text)
		if err != nil {
			t.Skip(err)
		}
		if lines := strings.Count(file.Text, "\n"); lines > strings.Count(text, "\n") {
			t.Errorf("the scripts have %d line ends, which is more than their file", lines)
		}
	})
}
