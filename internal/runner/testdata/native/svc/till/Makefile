test:
	go test -shuffle=on -tags=integration .
