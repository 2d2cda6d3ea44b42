import java.util.*;

/** Retains byte arrays in a static list and a static map, allocates garbage, and calls System.gc() once. */
public class Heap {
  static final List<byte[]> CACHE = new ArrayList<>();
  static final Map<Integer, long[]> SESSIONS = new HashMap<>();
  static volatile Object sink;

  static void addToCache() {
    CACHE.add(new byte[96 * 1024]);
  }

  static void openSession(int id) {
    SESSIONS.put(id, new long[4 * 1024]);
  }

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 200; i++) {
      addToCache();
      openSession(i);
      for (int j = 0; j < 200; j++) sink = new byte[10_000];
      if (i == 100) System.gc();
      Thread.sleep(3);
    }
  }
}
