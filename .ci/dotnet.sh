# shellcheck shell=bash
# Builds the C# client without a package server. Source it after .ci/tools.sh.

# Later SDKs fetch the reference assemblies of .NET Standard 2.1 from NuGet.
readonly dotnet_version=8.0.408
# shellcheck disable=SC2154
readonly dotnet_home=$PWD/$build/tools/dotnet-$dotnet_version
readonly dotnet_feed=$dotnet_home/feed

# with_dotnet COMMAND...: runs it with that SDK as $DOTNET. MSBuild reads variables as properties.
with_dotnet() {
  DOTNET=$dotnet_home/lib/dotnet/dotnet DOTNET_ROOT=$dotnet_home/lib/dotnet DOTNET_CLI_HOME=$dotnet_home \
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_LTTNG=0 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
    DOTNET_GENERATE_ASPNET_CERTIFICATE=0 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 \
    MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false NuGetAudit=false RESTORESOURCES=$dotnet_feed \
    NUGET_PACKAGES=$dotnet_home/packages ArtifactsPath=$PWD/$build/dotnet "$@"
}

dotnet() {
  with_dotnet "$dotnet_home/lib/dotnet/dotnet" "$@"
}

# unpack_debian_source PACKAGE FOLDER: its upstream files, without changing the system's apt sources.
unpack_debian_source() {
  local apt=$2/apt
  mkdir -p "$apt/lists/partial"
  local own=(-qq -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o APT::Sandbox::User=root)
  # shellcheck disable=SC2016
  apt-get "${own[@]}" indextargets --no-release-info \
    --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
    grep "$(sed -n 's/^VERSION_CODENAME=/ /p' /etc/os-release) main$" | sort -u >"$apt/sources.list"
  own+=(-o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=/dev/null)
  apt-get "${own[@]}" update
  (cd "$apt" && apt-get "${own[@]}" source --download-only "$1")
  tar --extract --strip-components 1 --directory "$2" --file "$apt/$1"_*.orig.tar.*
}

# Debian has Google.Protobuf only as source, beside the protoc that writes the stubs.
install_dotnet() {
  from_conda "$dotnet_home" "dotnet-sdk=$dotnet_version"
  compgen -G "$dotnet_feed/Google.Protobuf.*.nupkg" >/dev/null && return
  install protobuf-compiler
  echo "dev: building Google.Protobuf from Debian's source"
  local source=$dotnet_home/protobuf
  rm -rf "$source"
  mkdir -p "$dotnet_feed" "$source/project"
  unpack_debian_source protobuf "$source"
  cat >"$source/project/Google.Protobuf.csproj" <<PROJECT
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>netstandard2.1</TargetFramework>
    <Version>$(/usr/bin/protoc --version | cut -d ' ' -f 2)</Version>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
  </PropertyGroup>
  <ItemGroup>
    <Compile Include="../csharp/src/Google.Protobuf/**/*.cs" />
    <!-- Its one dependency. The SDK has a copy to compile against, and .NET 8 has it built in. -->
    <Reference Include="\$(MSBuildSDKsPath)/Microsoft.NET.Sdk/tools/net472/System.Runtime.CompilerServices.Unsafe.dll" />
  </ItemGroup>
</Project>
PROJECT
  # Its global.json asks for an older SDK.
  rm -f "$source/global.json"
  dotnet pack --verbosity quiet --output "$dotnet_feed" "$source/project"
  rm -rf "$source"
}
