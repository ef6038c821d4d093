package process

import (
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Guard ends this process's children when it is killed and so cannot.
type Guard struct{}

// joinJob puts this process in a job that ends with it. Its children inherit the job.
var joinJob = sync.OnceValue(func() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
})

// NewGuard starts a guard. On Windows it cannot remove the temporary folder.
func NewGuard(string) (*Guard, error) { return &Guard{}, joinJob() }

// Close does nothing, since no process can leave a job.
func (*Guard) Close() {}

func (*Guard) hold(*exec.Cmd) (release func(), err error) { return func() {}, nil }

func (*Guard) watch(int) (forget func()) { return func() {} }

func (*Guard) marked(env []string) []string { return env }
