/* A frame line of a thread dump, as each tool writes it:
 *
 *     at shop.Cart.total(Cart.java:12)                                      jstack, jcmd, ThreadMXBean, Android
 *     shop.Cart.total(Cart.java:12)                                         jcmd Thread.dump_to_file of JDK 21
 *     - shop.Cart.total(int) @bci=5, line=12 (Compiled frame)               jhsdb jstack, jstack -F
 *     0x00007f8393940138 * shop.Cart.total(int) bci:5 line:12 (...)         jhsdb jstack --mixed, jstack -m
 *     0x00007f83aadf842f Thread::call_run() + 0x9f
 *     native: #00 pc 000a33b8  /system/lib64/libc.so (read+8)               Android
 *     kernel: futex_wait+0x8c/0xb4
 */

#pragma once

#include "model/store/symbols.h"

typedef enum : guint8
{
  EMBER_FRAME_SYNTAX_NONE,
  EMBER_FRAME_SYNTAX_JAVA,
  EMBER_FRAME_SYNTAX_ADDRESS,
  EMBER_FRAME_SYNTAX_ANDROID_NATIVE,
  EMBER_FRAME_SYNTAX_ANDROID_KERNEL,
} EmberFrameSyntax;

typedef struct
{
  EmberFrameSyntax syntax;
  EmberStr text; /* without the prefix that identifies the syntax */
} EmberFrameLine;

/* `line` has no indentation. The syntax is EMBER_FRAME_SYNTAX_NONE if the line is not a frame. */
EmberFrameLine ember_frame_line_classify (EmberStr line);

/* Returns EMBER_NONE if the line is malformed. `frame_cache` holds the results of earlier calls. */
EmberFrameId ember_frame_line_add_frame (EmberFrameLine line, EmberSymbols *symbols, EmberMap *frame_cache);
