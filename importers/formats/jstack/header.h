/* The line that starts a thread in a dump, as each tool writes it:
 *
 *     "main" #1 prio=5 os_prio=0 tid=0x00007eff00017ed0 nid=0xfed runnable      jstack, jcmd Thread.print, kill -3
 *     "main" Id=1 RUNNABLE                                                      ThreadMXBean
 *     #1 "main" RUNNABLE 2027-01-02T07:11:52Z                                   jcmd Thread.dump_to_file
 *     Thread 4077: (state = IN_JAVA)                                            jstack -F
 *     "main" prio=5 tid=1 Blocked                                               Android
 *     "netd" sysTid=612                                                         Android, a native process
 */

#pragma once

#include "model/store/symbols.h"

typedef struct
{
  guint64 key; /* a hash of the thread's ids, or of its name if it has none */
  gint64 tid;
  EmberStr name;
  EmberStr state;       /* empty if the line has none */
  bool has_bare_frames; /* frame lines may lack the "at" prefix */
} EmberThreadHeader;

bool ember_thread_header_parse (EmberThreadHeader *self, EmberStr line);
