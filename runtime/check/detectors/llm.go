package detectors

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"snapback/runtime/check/finding"
	"snapback/runtime/check/source"
)

func llmDetectors() []Detector {
	return []Detector{{
		ID: "llm-call-no-timeout", Name: "Model call without a time limit", Severity: finding.Warning, Category: Quality, Languages: scriptsAndPython(),
		Description: "An OpenAI or Anthropic client is made without a timeout and the file sets none, so a request can hang for ten minutes. " +
			"A request without a limit on tokens is info.",
		Suggestion: "Give the client or the request a timeout, and the request a limit on tokens.",
		run:        unlimitedModelCalls,
	}, {
		ID: "llm-unpinned-model", Name: "Model that may change", Severity: finding.Warning, Category: Quality, Languages: allLanguages(),
		Description: "A request names a model by an alias that the provider moves, such as gpt-4o or one ending in -latest. " +
			"Such a name in a file that makes no request is info.",
		Suggestion: "Name a dated version of the model.",
		run:        unpinnedModels,
	}, {
		ID: "llm-no-system-message", Name: "No system message", Severity: finding.Info, Category: Quality, Languages: scriptsAndPython(),
		Description: "A chat request has neither a system or developer message nor a system argument.",
		Suggestion:  "State the model's task and limits in a system message.",
		run:         missingSystemMessages,
	}, {
		ID: "llm-temperature-not-set", Name: "Temperature not set", Severity: finding.Info, Category: Quality, Languages: scriptsAndPython(),
		Description: "A request leaves temperature at the provider's default. Reasoning models, which take none, pass.",
		Suggestion:  "Set temperature, low for answers that should repeat.",
		run:         missingTemperatures,
	}}
}

const modelLibraries = "openai anthropic @anthropic-ai/sdk"

// isModelRequest recognises a request by the library's path, whatever the client is called.
func isModelRequest(c call) bool {
	if !oneOf(c.word, "create stream parse") {
		return false
	}
	names, _ := chain(c.receiver())
	model, _ := c.option("model")
	return len(names) > 1 && oneOf(names[0], "completions messages responses ChatCompletion") && (model != nil || within(c.name, modelLibraries))
}

func unlimitedModelCalls(p *pass) {
	var clients []call
	for _, c := range p.calls() {
		if isModelRequest(c) && c.lacks("max_tokens max_completion_tokens max_output_tokens") {
			p.note(c.Node, "The request has no limit on tokens")
		}
		isClient := oneOf(c.word, "OpenAI AsyncOpenAI AzureOpenAI AsyncAzureOpenAI Anthropic AsyncAnthropic")
		if isClient && (within(c.name, modelLibraries) || c.name == c.word) || c.IsNew() && oneOf(c.name, modelLibraries) ||
			oneOf(c.name, "openai.OpenAI anthropic.Anthropic") {
			clients = append(clients, c)
		}
	}
	if len(clients) == 0 {
		return
	}
	limitsRequests := slices.ContainsFunc(p.calls(), func(c call) bool {
		limit, _ := c.option("timeout signal")
		return limit != nil && (isModelRequest(c) || oneOf(c.word, "with_options withOptions")) || oneOf(c.name, "asyncio.wait_for asyncio.timeout")
	})
	for _, c := range clients {
		if !limitsRequests && c.lacks("timeout http_client fetch") {
			p.reportOrNote(!isSample(p.Path), c.Node, "The %s client has no timeout, so a request can hang for ten minutes", c.word)
		}
	}
}

var movingAlias = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:gpt-(?:3\.5-turbo|4|4-turbo|4o|4\.1|5)(?:-mini|-nano)?|o[134](?:-mini|-pro)?|` +
		`claude-3(?:[-.][57])?-(?:opus|sonnet|haiku)|claude-(?:opus|sonnet|haiku)-4(?:-[015])?|gemini-(?:1\.5-)?(?:pro|flash)|` +
		`(?:gpt|chatgpt|claude|gemini|mistral)-[\w.-]+-latest)$`)
})

func unpinnedModels(p *pass) {
	isAlias := func(n *source.Node) bool {
		name, ok := n.Literal()
		return ok && movingAlias().MatchString(name)
	}
	requested := map[*source.Node]bool{}
	for _, c := range p.calls() {
		if isModelRequest(c) {
			model, _ := c.option("model")
			requested[model.Resolve()] = true
		}
	}
	// Go's clients, and a request over plain HTTP, take the model beside the messages.
	for _, n := range p.All(source.Pair) {
		if oneOf(n.Word(), "model Model") && isAlias(n.Child(source.Value).Resolve()) && entry(n.Parent(), "messages Messages") != nil {
			requested[n.Child(source.Value).Resolve()] = true
		}
	}
	for _, n := range p.All(source.String) {
		isSetting := strings.HasSuffix(strings.ToLower(settingName(n)), "model")
		if (requested[n] || isSetting || n.Parent().Is(source.Declare)) && isAlias(n) {
			isUsed := requested[n] || isSetting && len(requested) > 0
			p.reportOrNote(isUsed && !isSample(p.Path), n, "%s is an alias, so the model behind it can change", n.Word())
		}
	}
}

func missingSystemMessages(p *pass) {
	for _, c := range p.calls() {
		if !isModelRequest(c) || !c.lacks("system instructions") {
			continue
		}
		list, _ := c.option("messages")
		mayInstruct := func(message *source.Node) bool {
			return !oneOf(entry(message.Resolve(), "role").Word(), "user assistant")
		}
		if list.Is(source.Array) && !slices.ContainsFunc(items(list), mayInstruct) {
			p.note(c.Node, "The request has no system message")
		}
	}
}

func missingTemperatures(p *pass) {
	for _, c := range p.calls() {
		if !isModelRequest(c) || !c.lacks("temperature top_p thinking reasoning reasoning_effort") {
			continue
		}
		model, _ := c.option("model")
		if family, _, _ := strings.Cut(strings.TrimPrefix(model.Resolve().Word(), "gpt-"), "-"); !oneOf(family, "o1 o3 o4 5") {
			p.note(c.Node, "The request does not set temperature")
		}
	}
}
