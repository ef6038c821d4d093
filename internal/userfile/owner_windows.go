package userfile

import (
	"io/fs"
	"os"
	"syscall"
)

// hardLinks is 0 where the file system cannot say.
func hardLinks(file *os.File, _ fs.FileInfo) int {
	var info syscall.ByHandleFileInformation
	_ = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return int(info.NumberOfLinks)
}

// keepOwner does nothing: a new file takes the access rules of its folder.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
