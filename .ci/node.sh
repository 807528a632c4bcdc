# Puts Node 22 on PATH, fetching it with micromamba if need be. Other scripts source this one.
# shellcheck shell=bash

has_node() { [[ $(node --version 2>/dev/null) == v22.* ]]; }

node_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mcpgen/node-22
has_node || PATH=$node_prefix/bin:$PATH
if ! has_node && command -v micromamba >/dev/null; then
	micromamba create --yes --quiet --prefix "$node_prefix" --override-channels --channel conda-forge nodejs=22
	hash -r
fi
if ! has_node; then
	echo "these checks need Node 22: put it on PATH, or install micromamba and they will fetch it" >&2
	exit 2
fi
