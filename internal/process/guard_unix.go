//go:build !windows

package process

import (
	"fmt"
	"io"
	"os/exec"
)

// guardScript keeps a list of groups, and acts when its input ends, however that comes about.
const guardScript = `groups=' '
while read -r sign group; do
	case $sign in
	+) groups="$groups$group " ;;
	-) groups="${groups%% $group *} ${groups#* $group }" ;;
	.) exit ;;
	esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
command -p sleep 1
command -p rm -rf -- "$1"`

// Guard cleans up when this process is killed and so cannot. Without one, a paused program would stay for ever.
type Guard struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

// NewGuard starts a guard, which will also remove a temporary folder.
func NewGuard(folder string) (g *Guard, err error) {
	g = &Guard{cmd: exec.Command(systemShell, "-c", guardScript, "flaketender-guard", folder)}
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

func (g *Guard) watch(group int) (forget func()) {
	if g == nil {
		return func() {}
	}
	fmt.Fprintln(g.input, "+", group)
	return func() { fmt.Fprintln(g.input, "-", group) }
}
