//go:build !linux

package process

import "os/exec"

const canConfine = false

func start(cmd *exec.Cmd, _ Command) error { return cmd.Start() }

// FreeMemory is taken to be what the smallest hosted CI machine has to spare.
func FreeMemory() int64 { return 4 << 30 }
