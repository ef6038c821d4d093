package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/flaketender/flaketender/internal/textfile"
	"github.com/flaketender/flaketender/internal/userfile"
)

// credentials is the file that setup saves: values by the name of their
// environment variable, so that they can move to a secret store unchanged.
type credentials map[string]string

// under returns a getenv in which the real environment wins.
func (c credentials) under(getenv func(string) string) func(string) string {
	return func(name string) string { return cmp.Or(getenv(name), c[name]) }
}

func readCredentials(path string) (credentials, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return credentials{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the App's credentials: %w", err)
	}
	var saved credentials
	// The decoder's error could quote a secret.
	if json.Unmarshal([]byte(textfile.Decode(data)), &saved) != nil || saved["APP_ID"] == "" {
		return nil, fmt.Errorf(
			"%s is not a JSON object of strings with an APP_ID; restore it, or delete it to register a new App", path)
	}
	return saved, nil
}

// SaveCredentials writes what setup learnt to CredentialsPath, for its owner
// only. The file appears whole or not at all.
func (s Server) SaveCredentials() error {
	data, err := json.MarshalIndent(credentials{
		"APP_ID":               strconv.FormatInt(s.AppID, 10),
		"PRIVATE_KEY":          string(s.PrivateKey),
		"WEBHOOK_SECRET":       s.WebhookSecret,
		"GITHUB_CLIENT_ID":     s.ClientID,
		"GITHUB_CLIENT_SECRET": s.ClientSecret,
		"GITHUB_API_URL":       s.GitHubAPIURL,
		"PUBLIC_URL":           s.PublicURL,
		"POLL_INTERVAL":        s.PollInterval.String(),
	}, "", "  ")
	if err != nil {
		return err
	}
	return cannotSave(userfile.Write(userfile.File{Name: s.CredentialsPath, Content: append(data, '\n'), Private: true}))
}

// CanSaveCredentials checks beforehand, because GitHub gives them only once.
func (s Server) CanSaveCredentials() error { return cannotSave(userfile.Check(s.CredentialsPath)) }

func cannotSave(err error) error {
	if err != nil {
		return fmt.Errorf("cannot save the App's credentials: %w, or set CREDENTIALS_PATH to another file", err)
	}
	return nil
}
