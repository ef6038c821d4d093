// This file keeps the folder, and what npm installs in it, out of the Go module.
module probot-peer
