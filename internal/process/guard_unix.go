//go:build !windows

package process

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// guardScript keeps a list of groups, and acts when its input ends, however that comes about. Where there is a /proc,
// it also finds by their mark the programs that left their group, or that could not be held.
const guardScript = `groups=' '
while read -r sign group; do
	case $sign in
	+) groups="$groups$group " ;;
	-) groups="${groups%% $group *} ${groups#* $group }" ;;
	.) exit ;;
	esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
for round in 1 2 3 4 5 6 7 8 9; do
	marked=$(command -p grep -lsF -e "$2" /proc/[0-9]*/environ)
	[ -n "$marked" ] || break
	for file in $marked; do file=${file#/proc/}; kill -s KILL "${file%/*}"; done
done
command -p sleep 1
command -p rm -rf -- "$1"`

// holdScript becomes a program once it is sent a line, and ends if its sender does first.
const holdScript = `read -r FLAKETENDER_HOLD <&3 && exec "$@" 3<&-`

// lostInShell matches a variable that a shell would drop, or that loads a library into the shell itself.
var lostInShell = regexp.MustCompile(`^(?:\w*[^\w=]|\d|LD_PRELOAD=|DYLD_)`)

// Guard cleans up when this process is killed and so cannot. Without one, a paused program would stay for ever.
type Guard struct {
	cmd   *exec.Cmd
	input io.WriteCloser
	// mark is a variable that each guarded program has.
	mark string
}

// NewGuard starts a guard, which will also remove a temporary folder.
func NewGuard(folder string) (g *Guard, err error) {
	g = &Guard{mark: "FLAKETENDER_GUARD=" + rand.Text()}
	g.cmd = exec.Command(systemShell, "-c", guardScript, "flaketender-guard", folder, g.mark)
	ownGroup(g.cmd)
	if g.input, err = g.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.cmd.Start(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStart, err)
	}
	return g, nil
}

// Close dismisses the guard.
func (g *Guard) Close() {
	fmt.Fprintln(g.input, ".")
	g.input.Close()
	_ = g.cmd.Wait() // It has nothing to say.
}

func (g *Guard) marked(env []string) []string {
	if g == nil {
		return env
	}
	return append(env, g.mark)
}

// hold has a program wait until release is called, so that it can start nothing before the guard knows its group.
// It leaves alone one that a shell would not start just as asked.
func (g *Guard) hold(cmd *exec.Cmd) (release func(), err error) {
	if g == nil || !startable(cmd) || slices.ContainsFunc(cmd.Env, lostInShell.MatchString) {
		return func() {}, nil
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Args = slices.Concat([]string{systemShell, "-c", holdScript, "flaketender", cmd.Path}, cmd.Args[1:])
	cmd.Path, cmd.ExtraFiles = systemShell, []*os.File{read}
	return func() {
		fmt.Fprintln(write)
		write.Close()
		read.Close()
	}, nil
}

func startable(cmd *exec.Cmd) bool {
	program := cmd.Path
	if !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(cmd.Dir, program)) // "" is no program.
	}
	_, err := exec.LookPath(program)
	return cmd.Err == nil && err == nil
}

func (g *Guard) watch(group int) (forget func()) {
	if g == nil {
		return func() {}
	}
	fmt.Fprintln(g.input, "+", group)
	return func() { fmt.Fprintln(g.input, "-", group) }
}
