package github

// Sibling returns a handle on another repository, with the same credentials.
func (r *Repo) Sibling(fullName string) *Repo { return newRepo(r.s, fullName) }
