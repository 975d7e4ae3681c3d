#!/usr/bin/env bash
# Proves the instructions in a minimal Debian 12 tree. Run it as root, under xvfb-run:
#   fresh_debian.sh readme       an ordinary user clones HEAD, and runs the README's two commands
#   fresh_debian.sh package      apt installs the .deb of build/package, and its programs do their job
#   fresh_debian.sh wheel        pip installs the wheel of build/wheel where there is no Qt and no font
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
minimal=$root/build/debian/minimal
tree=$root/build/debian/trial

# inside COMMAND...: the mounts and processes end with it. In a plain chroot, tests could make no namespace.
inside() {
    # shellcheck disable=SC2016
    unshare --mount --pid --fork --kill-child bash -ec '
        tree=$1 cache=$2 torch=$3 && shift 3
        mount --bind "$tree" "$tree" && cd "$tree"
        mount -t proc proc proc && mount --rbind /dev dev
        [[ ! -d $cache ]] || mount --bind -o ro "$cache" mnt
        [[ ! -d $torch ]] || mount --bind -o ro "$torch" opt
        pivot_root . media && umount --lazy /media
        exec env -i PATH=/usr/sbin:/usr/bin DISPLAY="$DISPLAY" "$@"' bash "$tree" "${SHARED_CCACHE:-}" \
        "${SHARED_TORCH:-}" "$@"
}

as_user() {
    inside runuser -u user -- env -C /home/user HOME=/home/user PATH=/usr/bin JOBS="${JOBS:-}" \
        ${SHARED_CCACHE:+CCACHE_DIR=/mnt CCACHE_READONLY=1 CCACHE_NOSTATS=1 CCACHE_TEMPDIR=/tmp} "$@"
}

# opens_window COMMAND...: closes the window once it is there.
opens_window() {
    "$@" &
    local program=$! window
    until window=$(xdotool search --onlyvisible --name Tensorglass); do
        kill -0 $program
        sleep 2
    done
    xdotool windowfocus --sync "$window" sleep 2 key ctrl+q
    wait $program
}

# drags_in_window COMMAND...: drags a rectangle over the picture, until the command ends.
drags_in_window() {
    "$@" &
    local program=$! window
    while sleep 2 && kill -0 $program 2>/dev/null; do
        window=$(xdotool search --onlyvisible --name Tensorglass) || continue
        # The window may close at any time.
        xdotool mousemove --window "$window" 600 300 mousedown 1 mousemove_relative 40 30 \
            mousemove_relative 40 30 mouseup 1 2>/dev/null || true
    done
    wait $program
}

if [[ ! -d $minimal ]]; then
    mkdir -p "$minimal.part"
    debootstrap --variant=minbase bookworm "$minimal.part"
    sed -i 'p; s| bookworm|-security bookworm-security|' "$minimal.part/etc/apt/sources.list"
    mv "$minimal.part" "$minimal"
fi
rm -rf "$tree"
cp -a "$minimal" "$tree"
# What this machine needs to reach its mirrors.
cp -rL --parents /etc/hosts /etc/resolv.conf /usr/local/share/ca-certificates "$tree"
install -m 600 "$XAUTHORITY" "$tree/etc/skel/.Xauthority"
inside useradd --create-home user

case $1 in
readme)
    inside sh -c 'apt-get update -qq && apt-get install -y -qq --no-install-recommends git sudo >/dev/null'
    echo 'user ALL=(ALL) NOPASSWD: ALL' >"$tree/etc/sudoers.d/user"
    git clone --quiet --bare --single-branch "file://$root" "$tree/srv/tensorglass.git"
    inside chown -R user /srv
    # A precompiled header holds absolute paths, so a cache serves only a clone in the same place.
    clone=/home/user/tensorglass
    [[ -z ${SHARED_CCACHE:-} ]] || clone=$root
    inside install -d -o user "$clone"
    as_user git clone --quiet file:///srv/tensorglass.git "$clone"
    opens_window as_user "$clone/dev" run
    as_user "$clone/dev" test
    ;;
package)
    cp "$root"/build/package/*.deb "$tree/srv/tensorglass.deb"
    cp "$root/tests/install/check_programs.sh" "$root/tests/fixtures/hdf5/latest.h5" "$tree/srv"
    inside sh -c 'apt-get update -qq && apt-get install -y -qq --no-install-recommends /srv/tensorglass.deb >/dev/null'
    as_user /srv/check_programs.sh /usr /srv/latest.h5
    opens_window as_user tensorglass --sample
    ;;
wheel)
    wheel=$(basename "$root"/build/wheel/*.whl)
    cp "$root/build/wheel/$wheel" "$root/tests/install/check_wheel.py" "$root/tests/fixtures/hdf5/latest.h5" "$tree/home/user"
    cp "$root/tests/fixtures/picture/progressive.jpeg" "$tree/home/user/picture.jpg"
    inside sh -c 'apt-get update -qq && apt-get install -y -qq --no-install-recommends python3-venv >/dev/null'
    as_user python3 -m venv venv
    as_user venv/bin/pip install --quiet "./$wheel"
    as_user venv/bin/python check_wheel.py formats text isolation
    opens_window as_user venv/bin/tensorglass --sample
    if [[ -d ${SHARED_TORCH:-} ]]; then
        as_user sh -c 'echo /opt >venv/lib/python3.11/site-packages/torch.pth'
    else
        as_user venv/bin/pip install --quiet "$(grep ^torch== "$root/tests/interop/requirements-models.txt")"
    fi
    drags_in_window as_user venv/bin/python check_wheel.py selection
    ;;
*)
    echo "There is no trial '$1'" >&2
    exit 2
    ;;
esac
echo "fresh Debian: passed"
