<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-java-flight-recording">
    <comment>Java Flight Recorder recording</comment>
    <magic priority="60">
      <match type="string" offset="0" value="FLR\0\0"/>
    </magic>
    <glob pattern="*.jfr"/>
  </mime-type>
  <mime-type type="text/x-perf-script">
    <comment>perf script output</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0" value="# ========\n# captured on"/>
    </magic>
    <glob pattern="*.perf"/>
    <glob pattern="*.perf.txt"/>
  </mime-type>
  <mime-type type="text/x-folded-stacks">
    <comment>Folded stacks</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.folded"/>
    <glob pattern="*.collapsed"/>
  </mime-type>
  <mime-type type="text/x-ljp-traces">
    <comment>lightweight-java-profiler traces</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="traces.txt"/>
    <glob pattern="*.traces.txt"/>
  </mime-type>
  <mime-type type="text/x-jprof-log">
    <comment>JPROF log</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.jprof"/>
    <glob pattern="log-rt*"/>
    <glob pattern="log-gen*"/>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <magic priority="60">
      <match type="string" offset="0" value="PERFILE2"/>
    </magic>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.*"/>
    <glob pattern="*.perf.data"/>
  </mime-type>
  <mime-type type="application/x-pprof">
    <comment>pprof profile</comment>
    <glob pattern="*.pprof"/>
  </mime-type>
  <mime-type type="application/x-honest-profiler-log">
    <comment>honest-profiler log</comment>
    <glob pattern="*.hpl"/>
  </mime-type>
  <mime-type type="text/x-hprof-report">
    <comment>HPROF report</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0" value="JAVA PROFILE 1.0.1, created"/>
    </magic>
    <glob pattern="*.hprof.txt"/>
  </mime-type>
  <mime-type type="text/x-java-thread-dump">
    <comment>Java thread dump</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0:40" value="Full thread dump "/>
    </magic>
    <glob pattern="*.tdump"/>
    <glob pattern="*.jstack"/>
  </mime-type>
  <mime-type type="text/x-tprof-report">
    <comment>Performance Inspector or AIX tprof report</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="90">
      <match type="string" offset="0:40" value="Tprof Reports"/>
      <match type="string" offset="0:4" value="# arc Field Definition:"/>
    </magic>
    <glob pattern="tprof.out"/>
    <glob pattern="tprof_e.out"/>
    <glob pattern="tprof.micro"/>
  </mime-type>
  <mime-type type="application/x-oprofile-report">
    <comment>OProfile report</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.opm"/>
  </mime-type>
  <mime-type type="text/x-perf-stat">
    <comment>perf stat output</comment>
    <sub-class-of type="text/plain"/>
    <magic priority="60">
      <match type="string" offset="0:60" value=" Performance counter stats for "/>
    </magic>
    <glob pattern="*.perfstat"/>
  </mime-type>
  <mime-type type="application/x-compressed-capture">
    <comment>Compressed profiler capture</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.jfr.gz"/>
    <glob pattern="*.pprof.gz"/>
    <glob pattern="*.perf.gz"/>
    <glob pattern="*.folded.gz"/>
  </mime-type>
</mime-info>
