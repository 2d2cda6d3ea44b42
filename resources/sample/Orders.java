import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;

/** Emberline's sample: a slow order service. */
public class Orders {
  record Item(String sku, int cents) {}

  record Order(String email, List<Item> items) {}

  static final String SKU = "[A-Z]{3}-\\d{4}(-[A-Z]+)?";
  static final Ledger LEDGER = new Ledger();
  static volatile Object lastResult;

  static void submit(Order order) {
    validate(order);
    long cents = Pricing.computeTotal(order);
    LEDGER.record(order.email(), cents);
    lastResult = Receipt.render(order);
  }

  /** Rejects an order with a malformed item. */
  static void validate(Order order) {
    for (Item item : order.items()) {
      if (item.cents() < 0) {
        throw new IllegalArgumentException();
      }
      if (!item.sku().matches(SKU)) {
        throw new IllegalArgumentException();
      }
    }
  }

  static class Pricing {
    static long computeTotal(Order order) {
      long total = 0;
      for (Item item : order.items()) {
        total += applyDiscounts(item.cents());
      }
      return total;
    }

    static long applyDiscounts(long cents) {
      for (int tier = 1; tier < 30; tier++) {
        cents -= cents / (100 + tier);
      }
      return cents;
    }
  }

  static class Receipt {
    static String render(Order order) {
      List<Item> items = new ArrayList<>(order.items());
      items.sort(Comparator.comparingInt(Item::cents));
      StringBuilder text = new StringBuilder();
      for (Item item : items.subList(0, 12)) {
        text.append(formatLine(item));
      }
      return text.toString();
    }

    static String formatLine(Item item) {
      return "%s %d".formatted(item.sku(), item.cents());
    }
  }

  static class Ledger {
    final Map<String, Long> totals = new TreeMap<>();

    synchronized void record(String email, long cents) {
      totals.merge(email, cents, Long::sum);
    }

    /** Holds the lock while it copies every total. */
    synchronized void audit() {
      for (int pass = 0; pass < 200; pass++) {
        lastResult = new TreeMap<>(totals);
      }
    }
  }

  static Order createOrder(Random random, int index) {
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      String sku = "BOK-" + random.nextInt(1000, 9999);
      items.add(new Item(sku, random.nextInt(5000)));
    }
    return new Order("c" + index + "@example.org", items);
  }

  static Void serve(List<Order> orders, long endTime) {
    while (System.nanoTime() < endTime) {
      orders.forEach(Orders::submit);
      LEDGER.audit();
    }
    return null;
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    List<Order> orders = IntStream.range(0, 3000)
        .mapToObj(index -> createOrder(random, index)).toList();
    long endTime = System.nanoTime() + 8_000_000_000L;
    Callable<Void> worker = () -> serve(orders, endTime);
    var pool = Executors.newFixedThreadPool(3);
    pool.invokeAll(List.of(worker, worker, worker));
    pool.shutdown();
  }
}
