# shellcheck shell=bash
# Functions that the quickstart, the tests and CI share. Source it from the top of the tree.

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1

fail() {
  echo "error: $*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || fail "this needs root, and there is no sudo: $*"
    sudo "$@"
  fi
}

# Also if an installed package provides it, as some builds of nodejs do npm.
is_installed() {
  dpkg-query -W -f '${db:Status-Abbrev},${Package},${Provides},\n' |
    sed -E 's/ \([^)]*\)| //g' | grep '^ii' | grep -F ",$1," >/dev/null
}
is_offered() { [[ $(apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]; }

apt_update() {
  [[ -v apt_is_updated ]] || as_root apt-get update -qq || echo "apt-get update failed; going on" >&2
  apt_is_updated=1
}

# Installs packages without starting the services in them: prometheus and carbon would otherwise
# listen on every interface. A policy that the machine already has is left to decide.
apt_install() {
  echo "Installing $*"
  # shellcheck disable=SC2016  # The inner shell expands it.
  as_root env DEBIAN_FRONTEND=noninteractive sh -ec '
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
      trap "rm -f $policy" EXIT
      printf "#!/bin/sh\nexit 101\n" >$policy && chmod +x $policy
    fi
    apt-get install -y -qq --no-install-recommends "$@" >/dev/null' - "$@"
  for package in "$@"; do
    if [[ $package == prometheus || $package == *carbon* ]] && command -v systemctl >/dev/null; then
      as_root systemctl disable --quiet "${package/graphite-carbon/carbon-cache}" || true
    fi
  done
}

# Each line of each file names a package, or "first | second" where releases differ.
install_packages() {
  command -v apt-get >/dev/null || fail "install the equivalents of the Debian packages in $*"
  local first second missing=()
  while IFS='| ' read -r first second; do
    if ! is_installed "$first" && ! { [[ $second ]] && is_installed "$second" && ! is_offered "$first"; }; then
      apt_update
      if [[ $second ]] && ! is_offered "$first"; then missing+=("$second"); else missing+=("$first"); fi
    fi
  done < <(grep -hvE '^(#|$)' "$@")
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# conda_install FOLDER PACKAGE: a .NET from conda-forge, in FOLDER/lib/dotnet.
conda_install() {
  local conda provider
  conda=$(command -v micromamba mamba conda | head -n 1) || true
  [[ $conda ]] || fail "install a .NET SDK (8 or later) so that 'dotnet' is on PATH, or else" \
    "micromamba, mamba or conda, with which this script gets $2 from conda-forge"
  [[ -x $1/lib/dotnet/dotnet ]] || "$conda" create -q -y -p "$1" --override-channels -c conda-forge "$2"
  # conda-forge strips the provider's link to LTTng. This restores Microsoft's layout.
  install_packages <(echo patchelf)
  for provider in "$1"/lib/dotnet/shared/*/*/libcoreclrtraceptprovider.so; do
    if [[ $(patchelf --print-needed "$provider") != *liblttng-ust* ]]; then
      patchelf --add-needed liblttng-ust.so.0 --output "$provider.new" "$provider"
      mv "$provider.new" "$provider"
    fi
  done
}

# nuget_install FOLDER VERSION: Microsoft's build of a runtime, with the SDK's host, in FOLDER.
nuget_install() {
  local folder=$1 version=$2 machine project log
  [[ ! -x $folder/dotnet ]] || return 0
  machine=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  project=$(mktemp -d) # Outside the tree, whose NuGet.config has no package source.
  cat >"$project/runtime.csproj" <<XML
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net\$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <UseAppHost>false</UseAppHost>
    <NuGetAudit>false</NuGetAudit>
  </PropertyGroup>
  <ItemGroup>
    <PackageDownload Include="Microsoft.NETCore.App.Runtime.$machine" Version="[$version]" />
  </ItemGroup>
</Project>
XML
  log=$(DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet restore "$project" \
    --packages "$project/packages" --disable-build-servers 2>&1) || fail "$log"
  local pack=$project/packages/microsoft.netcore.app.runtime.$machine/$version/runtimes/$machine
  install -D -t "$folder/shared/Microsoft.NETCore.App/$version" "$pack"/native/* "$pack"/lib/*/*
  install -D -t "$folder/host/fxr/$version" "$pack/native/libhostfxr.so"
  install "$(command -v dotnet)" "$folder"
  rm -r "$project"
}

need_dotnet_sdk() {
  local own=$PWD/build/dotnet-sdk package
  [[ ! -x $own/lib/dotnet/dotnet ]] || PATH=$own/lib/dotnet:$PATH
  [[ -z $(dotnet --list-sdks 2>/dev/null) ]] || return 0
  apt_update
  for package in dotnet-sdk-{10,9,8}.0; do
    if is_offered "$package"; then
      apt_install "$package"
      return
    fi
  done
  conda_install "$own" dotnet-sdk
  PATH=$own/lib/dotnet:$PATH
}

# build_cpp FOLDER [CMAKE_OPTION]...
build_cpp() {
  local folder=$1
  shift
  cmake -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "$@" >/dev/null
  cmake --build "$folder" --parallel "$(nproc)"
}

# build_dotnet PROJECT OUTPUT [OPTION]...
build_dotnet() {
  local project=$1 output=$2 log
  shift 2
  log=$(DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet build "$project" -c Release -o "$output" \
    --artifacts-path "$output-obj" --disable-build-servers -v quiet "$@" 2>&1) || fail "$log"
}
