# rpmbuild -tb iogate-VERSION.tar.gz --define 'slurm_source /path/to/configured/slurm'
# Without slurm_source only the tools are packaged.

%if %{defined slurm_source}
%global slurm_version %(sed -n 's/^.define SLURM_VERSION_STRING "\\(.*\\)"/\\1/p' %{slurm_source}/config.h)
%global slurm_release %(echo %{slurm_version} | cut -d. -f1,2)
%endif

Name:           iogate
Version:        0.2.0
Release:        1%{?slurm_version:.slurm%{slurm_version}}%{?dist}
Summary:        I/O-aware job admission for Slurm
License:        GPL-3.0-or-later
Source0:        iogate-%{version}.tar.gz
BuildRequires:  gcc make systemd-rpm-macros pkgconfig(libsystemd)
BuildRequires:  pkgconfig(sqlite3) pkgconfig(gsl) pkgconfig(yaml-0.1) pkgconfig(libzstd)
BuildRequires:  pkgconfig(zlib) pkgconfig(libarchive) pkgconfig(jansson) pkgconfig(libcurl)
Requires:       tzdata
Requires(post): systemd

%description
iogate learns which applications are I/O-heavy from storage counters and job
logs, and has Slurm start their jobs when the storage has room. This package
has the iogate command and the iogated collector, for any version of Slurm.

%if %{defined slurm_source}
%package slurmctld
Summary:        iogate's plugins for slurmctld
Requires:       iogate >= %{version}
Requires:       slurm-slurmctld = %{slurm_version}

%description slurmctld
These plugins let slurmctld delay I/O-heavy jobs. They load only in the exact
version of Slurm that they were built for.

%package spank
Summary:        iogate's options for sbatch, srun and salloc
Requires:       slurm >= %{slurm_release}
Requires:       slurm < %{slurm_release}.99

%description spank
This SPANK plugin adds --io-app and --io-pattern.
%endif

%prep
%setup -q

%build
%configure %{?slurm_source:--with-slurm-source=%{slurm_source}}
%make_build

%install
%make_install
install -D -m 644 etc/iogate.yaml %{buildroot}%{_sysconfdir}/iogate/iogate.yaml
install -d %{buildroot}%{_libdir}/iogate/slurm

%post
systemd-sysusers iogate.conf
systemd-tmpfiles --create iogate.conf || :
%{?systemd_post:%systemd_post iogated.service}

%preun
%{?systemd_preun:%systemd_preun iogated.service iogate-mine.timer iogate-metrics.timer}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart iogated.service}

%files
%license COPYING
%doc %{_datadir}/doc/iogate
%{_bindir}/iogate
%{_sbindir}/iogated
%dir %{_sysconfdir}/iogate
%config(noreplace) %{_sysconfdir}/iogate/iogate.yaml
%config(noreplace) %{_sysconfdir}/logrotate.d/iogate
%dir %{_libdir}/iogate
%dir %{_libdir}/iogate/slurm
%{_prefix}/lib/systemd/system/iogate*
%{_prefix}/lib/sysusers.d/iogate.conf
%{_prefix}/lib/tmpfiles.d/iogate.conf
%{_datadir}/bash-completion/completions/iogate
%{_mandir}/man?/iogate*

%if %{defined slurm_source}
%files slurmctld
%{_libdir}/iogate/slurm/burst_buffer_iogate.so
%{_libdir}/iogate/slurm/job_submit_iogate.so
%{_libdir}/iogate/slurm/site_factor_iogate.so

%files spank
%{_libdir}/iogate/slurm/spank_iogate.so
%endif
