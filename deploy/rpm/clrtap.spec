# For Fedora, and for CentOS Stream and its kin with EPEL and CRB. From the top of the tree:
#   git archive --prefix=clrtap/ --output="$(rpm --eval %%_sourcedir)/clrtap.tar.gz" HEAD
#   (put Source1 in the same folder)
#   rpmbuild -bb deploy/rpm/clrtap.spec
Name:           clrtap
Version:        0.1.0
Release:        1%{?dist}
Summary:        Graphite and Prometheus metrics from the CLR events of .NET processes
License:        MIT
Source0:        clrtap.tar.gz
# dist/dygraph.min.js from the npm package dygraphs 2.2, which the program embeds. It is also MIT.
Source1:        dygraph.min.js

BuildRequires:  boost-devel >= 1.81
BuildRequires:  cmake >= 3.22
BuildRequires:  cmake(CLI11) cmake(fmt) cmake(pegtl) cmake(spdlog)
BuildRequires:  gcc-c++ >= 12
BuildRequires:  pkgconfig(babeltrace2) pkgconfig(libarchive) pkgconfig(libcrypt)
BuildRequires:  pkgconfig(libdeflate) pkgconfig(libsystemd) pkgconfig(libxxhash)
BuildRequires:  pkgconfig(lttng-ctl) pkgconfig(lttng-ust) >= 2.13
BuildRequires:  pkgconfig(openssl) pkgconfig(re2) pkgconfig(yaml-cpp)
BuildRequires:  prometheus-cpp-devel protozero-devel
BuildRequires:  systemd-rpm-macros
Requires:       lttng-tools
# The bridge loads it at run time, which the automatic dependencies miss.
Requires:       lttng-ust%{?_isa} >= 2.13
Requires(pre):  shadow-utils

# The bridge has the sonames of an old LTTng-UST, and no other package must take it for one.
%global __provides_exclude_from ^%{_prefix}/lib/clrtap/
# Its RUNPATH keeps a runtime's own RPATH from choosing another LTTng-UST.
%global __brp_check_rpaths %{nil}

%description
clrtap keeps an LTTng session on the .NET processes of a host, and counts their
garbage collections, allocations, exceptions, lock contention and compilation.
An app opts in with one line in its systemd unit.

%prep
%autosetup -n clrtap

%build
%cmake -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -DDYGRAPH_SCRIPT=%{SOURCE1}
%cmake_build

%install
%cmake_install

%pre
getent group tracing >/dev/null || groupadd --system tracing
getent passwd clrtap >/dev/null ||
  useradd --system --user-group --home-dir /var/lib/clrtap --shell /sbin/nologin clrtap

%post
%systemd_post clrtap.service

%preun
%systemd_preun clrtap.service clrtap-session.service clrtap-relay.service

# An upgrade restarts only the daemon. The relay and the session keep what it has not yet read.
%postun
%systemd_postun_with_restart clrtap.service

%files
%license LICENSE
%dir %{_sysconfdir}/clrtap
%config(noreplace) %{_sysconfdir}/clrtap/clrtap.yaml
%{_bindir}/clrtap
%{_prefix}/lib/clrtap/
%{_prefix}/lib/systemd/system/clrtap*.service
%{_prefix}/lib/sysusers.d/clrtap.conf
%{_datadir}/bash-completion/completions/clrtap
%{_datadir}/clrtap/
%doc %{_datadir}/doc/clrtap/
%{_mandir}/man1/clrtap.1*
%{_mandir}/man5/clrtap.yaml.5*
