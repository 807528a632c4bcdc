package main

import (
	"fmt"
	"os"
)

// Config shows which variables a host passes on.
//
//mcp:config
type Config struct {
	// The file to write the other settings to.
	Report string `env:"SHOP_REPORT,omitempty"`
	// Hosts may hold back a variable with such a name.
	Token  string `env:"SHOP_TOKEN,omitempty" jsonschema:"writeOnly"`
	Region string `env:"SHOP_REGION" jsonschema:"default=eu"`
}

func reportSettings() error {
	config, err := MCPConfig()
	if err != nil || config.Report == "" {
		return err
	}
	return os.WriteFile(config.Report, fmt.Append(nil, config.Token, " ", config.Region), 0o600)
}
