#!/bin/sh
# Installs snap for one user and registers its server with the assistants on this machine.
set -eu
unset CDPATH

usage() {
	cat <<'EOF'
Usage: install.sh [options]

Installs PREFIX/bin/snapback and its short name, snap, then registers the server
with the assistants that it finds. Run it again to upgrade.

  --from SOURCE    a folder, a git URL, or a .tar.gz or .zip archive
                   (default: the folder of this script)
  --prefix DIR     where to install (default: ~/.local)
  --yes            change the assistants' files without asking
  --no-configure   leave the assistants' files alone
  --manifest FILE  apply a team manifest instead of registering the server
  --uninstall      remove the server, the hooks and the program; keeps your data
EOF
}

say() { printf '%s\n' "$*"; }

fail() {
	say "install.sh: $*" >&2
	exit 1
}

misuse() {
	say "install.sh: $*; see install.sh --help" >&2
	exit 2
}

has() { command -v "$1" >/dev/null 2>&1; }

parse_options() {
	from='' prefix='' manifest='' yes='' configure=1 uninstall=''
	while [ $# -gt 0 ]; do
		case $1 in
		--from=* | --prefix=* | --manifest=*) set_option "${1%%=*}" "${1#*=}" ;;
		--from | --prefix | --manifest)
			set_option "$1" "${2:-}"
			shift
			;;
		-y | --yes) yes=1 ;;
		--no-configure) configure='' ;;
		--uninstall) uninstall=1 ;;
		-h | --help)
			usage
			exit
			;;
		*) misuse "unknown option $1" ;;
		esac
		shift
	done
	[ -z "$manifest" ] || [ -n "$configure" ] || misuse "--manifest and --no-configure exclude each other"
	[ -z "$uninstall" ] || [ -z "$from$manifest" ] || misuse "--uninstall takes neither --from nor --manifest"
	[ -n "$prefix" ] || [ -n "${HOME:-}" ] || misuse "HOME is not set, so give --prefix"
	prefix=${prefix:-$HOME/.local}
	case $prefix in /*) ;; *) prefix=$PWD/${prefix#./} ;; esac
	bin=${prefix%/}/bin
	case ${SNAPBACK_HOME:-/} in /*) ;; *) SNAPBACK_HOME=$PWD/$SNAPBACK_HOME ;; esac
}

set_option() {
	case $2 in
	'' | --*) misuse "$1 needs a value" ;;
	\~ | \~/*) value=$HOME${2#\~} ;; # The shell leaves the tilde in --prefix=~/tools.
	*) value=$2 ;;
	esac
	case $1 in
	--from) from=$value ;;
	--prefix) prefix=$value ;;
	--manifest) manifest=$value ;;
	esac
}

# is_ours knows our program by a package name inside it, so that a stranger's is never run.
is_ours() { [ -f "$1" ] && LC_ALL=C grep -qF snapback/cmd/cli. "$1" 2>/dev/null; }

is_taken() { [ -e "$1" ] || [ -L "$1" ]; }

is_our_link() { [ -L "$bin/snap" ] && [ "$(readlink "$bin/snap")" = snapback ]; }

# fetch sets $source to a folder with what --from names.
fetch() {
	source=${from:-$(dirname -- "$0")}
	[ ! -d "$source" ] || return 0
	case $from in
	*://*.tar.gz | *://*.tgz | *://*.zip)
		download "$from"
		download "${from%/*}/checksums.txt"
		unpack "$work/${from##*/}"
		;;
	*.tar.gz | *.tgz | *.zip) unpack "$from" ;;
	*:*)
		has git || fail "git is needed to install from a git URL"
		source=$work/source
		git clone --quiet -- "$from" "$source" || fail "could not clone the repository; check --from"
		;;
	*) fail "$from is not a folder, a git URL, or a .tar.gz or .zip archive" ;;
	esac
}

download() {
	has curl || fail "curl is needed to download an archive; or download it yourself and give its path"
	curl -fsSL -o "$work/${1##*/}" -- "$1" || fail "could not download ${1##*/}; check --from"
}

unpack() {
	[ -f "$1" ] || fail "there is no archive at $1"
	verify "$1"
	source=$work/source
	mkdir "$source"
	case $1 in
	*.zip)
		has unzip || fail "unzip is needed to open $1"
		unzip -q -d "$source" "$1"
		;;
	*) tar -xzf - -C "$source" <"$1" ;;
	esac || fail "could not unpack $1; download it again"
	# Most archives keep everything in one folder.
	set -- "$source"/*
	if [ $# -eq 1 ] && [ -d "$1" ]; then source=$1; fi
}

verify() {
	sums=$(dirname -- "$1")/checksums.txt
	if [ ! -f "$sums" ]; then
		say "Not verified: there is no checksums.txt beside $1." >&2
		return
	fi
	expected=$(tr -d '\r' <"$sums" | while read -r sum name || [ -n "$sum" ]; do
		name=${name#\*}
		if [ "${name##*/}" = "${1##*/}" ]; then say "$sum" | tr -cd '0-9a-fA-F' | tr A-F a-f && break; fi
	done)
	[ -n "$expected" ] || fail "$sums does not list ${1##*/}; get the checksums.txt of the same release"
	if has sha256sum; then actual=$(sha256sum <"$1"); else actual=$(shasum -a 256 <"$1"); fi
	[ "${actual%% *}" = "$expected" ] || fail "$1 does not match its checksum, so nothing was installed; download it again"
	say "Verified the checksum of ${1##*/}."
}

# source_version prints the release of the sources, from git or from what git archive recorded.
source_version() {
	described=''
	if [ -e "$source/.git" ]; then
		described=$(git -C "$source" describe --tags --match 'v[0-9]*' --always --dirty 2>/dev/null) || true
	elif [ -f "$source/.archive-version" ]; then
		read -r described _ <"$source/.archive-version" || true
	fi
	case $described in
	'' | *[!0-9A-Za-z.+-]*) say dev ;;
	v*) say "${described#v}" ;;
	*) say "0.0.0-g$described" ;;
	esac
}

can_compile_c() {
	[ "$(go env CGO_ENABLED)" = 1 ] || return 1
	printf '#include <stdlib.h>\nint main(void) { return 0; }\n' >"$work/probe.c"
	# shellcheck disable=SC2046 # CC may carry arguments.
	$(go env CC) -o "$work/probe" "$work/probe.c" >/dev/null 2>&1
}

build() (
	has go || fail "Go is needed to build from source; install it from https://go.dev/dl, or give a release archive to --from"
	version=$(source_version)
	cd -- "$source"
	cgo=1
	if ! can_compile_c; then
		cgo=0
		say "Building without a C compiler: 'snap check' will not analyse TypeScript, JavaScript or Python." >&2
		say "Everything else works. For those checks, install gcc or clang and run this again." >&2
	fi
	say "Building snap $version. The first build takes a minute or two."
	CGO_ENABLED=$cgo GOWORK=off go build -trimpath -buildvcs=false -o "$1" \
		-ldflags "-s -w -X snapback/cmd/cli.version=$version" ./cmd/snap || fail "the build failed, so nothing was installed"
)

# place_program renames a finished file into place: a running server keeps the old one, and no one sees half a program.
place_program() {
	if [ -f "$source/go.mod" ] && [ -d "$source/cmd/snap" ]; then
		has go || PATH=$PATH:/usr/local/go/bin
		program=$work/snapback
		build "$program"
	elif is_ours "$source/snapback"; then
		program=$source/snapback
	else
		fail "${from:-$source} holds neither snap's sources nor its program; name them with --from"
	fi
	# Linux maps the linker's own file in large pieces, so a server started from that would hold a third more memory.
	cp -- "$program" "$staged"
	chmod 755 "$staged"
	version=$("$staged" --version 2>/dev/null) || fail "the program does not run here; get the archive for $(uname -sm)"
	mv -f "$staged" "$bin/snapback"
	say "Installed $bin/snapback ${version##* }."
}

# other_snap prints the path of another program with our short name, if there is one.
other_snap() (
	set -f
	IFS=:
	if is_taken "$bin/snap" && ! is_ours "$bin/snap"; then say "$bin/snap" && return; fi
	for folder in $PATH; do
		if [ -f "$folder/snap" ] && [ -x "$folder/snap" ] && ! is_ours "$folder/snap"; then say "$folder/snap" && return; fi
	done
)

place_short_name() {
	! is_our_link || return 0
	other=$(other_snap)
	if [ -n "$other" ]; then
		say "Another program is called snap ($other), so only snapback was installed."
		say "Type snapback wherever the manual says snap."
	else
		ln -sf snapback "$bin/snap"
	fi
}

advise_on_path() {
	case :$PATH: in *:"$bin":* | *:"$bin"/:*) return ;; esac
	say "$bin is not on your PATH. Add this line to your shell's profile:"
	say "  export PATH='$(say "$bin" | sed "s/'/'\\\\''/g")':\"\$PATH\""
}

# outside_projects runs snap where there is no project. The folder that an installer
# is started in, usually its own checkout, must not become Claude Desktop's workspace.
outside_projects() (
	cd /
	"$bin/snapback" "$@"
)

register() {
	if outside_projects mcp scan --json 2>/dev/null | grep -qF '"clients": []'; then
		say "No assistant was found. Once you have one, run: snapback tools configure"
	else
		outside_projects tools configure ${yes:+--yes}
	fi
}

onboard() {
	if [ -n "$manifest" ]; then
		"$bin/snapback" mcp apply ${yes:+--yes} -- "$manifest"
	elif [ -n "$configure" ]; then
		register
	fi || fail "snap is installed, but not every assistant was set up; see above"
}

install_snap() {
	[ "${manifest:--}" = - ] || [ -r "$manifest" ] || fail "cannot read the manifest $manifest"
	if is_taken "$bin/snapback" && ! is_ours "$bin/snapback"; then
		fail "$bin/snapback is another program; remove it, or choose another --prefix"
	fi
	if ! mkdir -p "$bin" || [ ! -w "$bin" ]; then fail "cannot write to $bin; choose another --prefix"; fi

	# The build runs in another folder.
	case ${TMPDIR:-/} in /*) ;; *) TMPDIR=$PWD/$TMPDIR ;; esac
	work=$(mktemp -d) staged=$bin/.snapback.$$
	trap 'rm -rf "$work" "$staged"' EXIT
	trap 'exit 1' HUP INT TERM
	# Standard input may hold the manifest, or this script.
	fetch </dev/null
	place_program </dev/null
	place_short_name
	advise_on_path
	onboard
}

unregister() {
	say "Removing the server from your assistants."
	outside_projects tools remove --yes || return
	say "Removing snap's hooks."
	outside_projects hooks remove --yes
}

uninstall_snap() {
	if ! is_ours "$bin/snapback"; then
		say "snap is not installed in $bin. If it is elsewhere, give --prefix."
		return
	fi
	if [ -n "$configure" ] && ! unregister; then
		fail "an assistant may still start snap, so the program was kept; fix the above and run this again, or add --no-configure"
	fi
	"$bin/snapback" daemon stop >/dev/null || say "The daemon could not be stopped; see above." >&2
	if is_our_link; then rm "$bin/snap"; fi
	rm -f "$bin/snapback"
	say "Removed snap from $bin. Your snapshots and history stay in ${SNAPBACK_HOME:-${HOME:-~}/.snapback}."
}

parse_options "$@"
if [ -n "$uninstall" ]; then uninstall_snap; else install_snap; fi
