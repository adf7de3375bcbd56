# shellcheck shell=bash
# Installs those of the named Debian packages that are missing. Other systems are left as they are.
install_packages() {
    command -v apt-get > /dev/null || return 0
    local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    for package; do
        [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update --quiet=2
    "${as_root[@]}" apt-get install --quiet=2 --no-install-recommends "${missing[@]}"
}
