package config

import (
	"fmt"

	"github.com/goccy/go-yaml"
)

// Manifest is app.yml: what the App asks of GitHub.
type Manifest struct {
	Name        string            `json:"name"`
	URL         string            `json:"url"`
	Description string            `json:"description,omitempty"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events,omitempty"`
}

// ParseManifest reads app.yml.
func ParseManifest(data []byte) (m Manifest, err error) {
	if err := yaml.UnmarshalWithOptions(data, &m, yaml.Strict()); err != nil {
		return Manifest{}, fmt.Errorf("app.yml: %w", err)
	}
	return m, nil
}
