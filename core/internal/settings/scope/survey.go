package scope

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/policy"
	"github.com/paddock-mcp/paddock/core/internal/settings/login"
)

// surveyLasts is how long a login that the user makes may go unnoticed, where only
// a survey can find it.
const surveyLasts = time.Second

// A survey keeps a scope's rules in step with the settings places.
type survey struct {
	mu       sync.Mutex
	surveyor *policy.Surveyor
	at       time.Time
	latest   *Scope
}

// surveyAhead reads the settings places while the login shell starts.
func (s *Scope) surveyAhead() <-chan *policy.Surveyor {
	spec := s.Commands.Spec()
	spec.Settings.Whole = false
	ready := make(chan *policy.Surveyor, 1)
	go func() {
		surveyor := policy.NewSurveyor(spec, platform.Current().Places)
		surveyor.Survey(!platform.Current().Fence.JudgesFiles)
		ready <- surveyor
	}()
	return ready
}

// Current returns the scope for the settings places as they are now. That is the
// same one until something there changes its rules.
func (s *Scope) Current() *Scope {
	v := s.survey
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.latest == nil {
		v.latest = s
	}
	if time.Since(v.at) < surveyLasts {
		return v.latest
	}
	if spec := v.surveyor.Survey(!platform.Current().Fence.JudgesFiles); !reflect.DeepEqual(spec, v.latest.Commands.Spec()) {
		v.latest = new(*v.latest)
		v.latest.setRules(spec)
		v.latest.copies = v.latest.copiesForPrograms()
	} else {
		v.latest.copiesForPrograms() // the files that they copy may have changed
	}
	v.at = time.Now()
	return v.latest
}

// setRules is for a scope that is not yet in use.
func (s *Scope) setRules(spec policy.Spec) {
	paths := policy.Compile(spec)
	s.Files, s.Commands, s.Rules = paths, paths, s.rules(paths)
	if s.Config.Jail != "" {
		s.Files = policy.Compile(spec.Jailed(s.Config.Jail))
	}
}

// loads lists what the login shell and git read at their start, and what they
// would if it existed.
func (s *Scope) loads(state login.State) []string {
	const most = 200 // oh-my-zsh alone loads dozens
	home := s.Config.Home
	loaded := slices.Concat(state.Loaded, s.gitLoads())
	first := []string{".profile", ".bash_profile", ".bash_login", ".bashrc", ".zshenv", ".zprofile", ".zshrc", ".zlogin"}
	for i, name := range first {
		first[i] = filepath.Join(home, name)
	}
	for _, file := range append(first, state.Loaded[:min(len(state.Loaded), most)]...) {
		if text := s.readSmall(file); policy.Within(file, home) && len(text) < 64<<10 { // longer ones are programs, such as nvm
			loaded = append(loaded, login.MayLoad(text, state.Env)...)
		}
	}
	slices.Sort(loaded)
	return slices.Compact(loaded)
}

// makeShared makes the missing folders in which tools keep theirs, where a command could not.
func (s *Scope) makeShared() {
	for _, dir := range s.Commands.Spec().Settings.Shared {
		if !platform.Current().Fence.DistinguishesMkdir && s.Commands.Check(policy.Mkdir, dir) == nil {
			_ = os.MkdirAll(dir, 0o755) // a tool that needs it gets a hint
		}
	}
}

// NoteToolFolders records the folders that tools have made for themselves in a span of
// time, where the fence does not see them being made.
func (s *Scope) NoteToolFolders(from, to time.Time) {
	settings := s.Commands.Spec().Settings
	if !platform.Current().Fence.JudgesFiles && settings.Made.AddBorn(settings.ToolFolders(), from, to) {
		s.survey.mu.Lock()
		defer s.survey.mu.Unlock()
		s.survey.at = time.Time{}
	}
}
