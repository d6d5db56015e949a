# What is installed beside the programs.

FILL_IN = sed -e 's|@bindir[@]|$(bindir)|g' -e 's|@sbindir[@]|$(sbindir)|g' \
	-e 's|@sysconfdir[@]|$(sysconfdir)|g' -e 's|@localstatedir[@]|$(localstatedir)|g' \
	-e 's|@docdir[@]|$(docdir)|g' -e 's|@VERSION[@]|$(VERSION)|g'
FILLED_IN = etc/systemd/iogated.service etc/systemd/iogate-mine.service \
	etc/systemd/iogate-metrics.service
RENAMED = etc/sysusers/iogate.conf etc/tmpfiles/iogate.conf etc/logrotate/iogate etc/completion/iogate
CLEANFILES = $(FILLED_IN) $(RENAMED) $(man_MANS)

$(FILLED_IN): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FILL_IN) $< >$@
etc/sysusers/iogate.conf: etc/iogate.sysusers.in
etc/tmpfiles/iogate.conf: etc/iogate.tmpfiles.in
etc/logrotate/iogate: etc/iogate.logrotate.in
etc/completion/iogate: etc/iogate.bash
$(RENAMED): Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(FILL_IN) $(filter-out Makefile,$^) >$@

man_MANS = man/iogate.1 man/iogate.yaml.5 man/iogated.8
$(man_MANS): man/%: docs/man/%.in docs/man/make-page etc/iogate.yaml iogate iogated
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(srcdir)/docs/man/make-page $< . $(srcdir) >$@.new && \
		$(FILL_IN) $@.new >$@ && rm $@.new

unitdir = $(prefix)/lib/systemd/system
unit_DATA = $(FILLED_IN) etc/systemd/iogate-mine.timer etc/systemd/iogate-metrics.timer
sysusersdir = $(prefix)/lib/sysusers.d
sysusers_DATA = etc/sysusers/iogate.conf
tmpfilesdir = $(prefix)/lib/tmpfiles.d
tmpfiles_DATA = etc/tmpfiles/iogate.conf
logrotatedir = $(sysconfdir)/logrotate.d
logrotate_DATA = etc/logrotate/iogate
completiondir = $(datadir)/bash-completion/completions
completion_DATA = etc/completion/iogate
exampledir = $(docdir)/examples
example_DATA = etc/iogate.yaml etc/alerts.yaml etc/grafana.json etc/probe.service etc/probe.timer
doc_DATA = README.md $(wildcard $(srcdir)/docs/*.md)
