# Sets CHROMIUM to the path of Chromium, installing Debian's package if need be, and CHROMIUM_FLAGS to
# the flags, separated by spaces, that keep it off the network. Other scripts source this one.
# shellcheck shell=bash

if ! command -v chromium >/dev/null && command -v apt-get >/dev/null && ((EUID == 0)); then
	apt-get update -qq >&2
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 chromium >/dev/null
	hash -r
fi
if ! CHROMIUM=$(command -v chromium); then
	echo "these checks need Chromium: put chromium on PATH, or run them as root on Debian and they will install it" >&2
	exit 2
fi

CHROMIUM_FLAGS="--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
if ((EUID == 0)); then CHROMIUM_FLAGS+=" --no-sandbox"; fi # Chromium does not start as root with its sandbox.
export CHROMIUM CHROMIUM_FLAGS
