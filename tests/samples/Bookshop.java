import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The program behind Emberline's sample: a shop whose search is slow. */
public class Bookshop {
    record Book(String title, String author, int cents) {}

    static final List<Book> BOOKS = new ArrayList<>();
    static final Ledger LEDGER = new Ledger();
    static volatile boolean open = true;
    static volatile Object lastResult;

    static class Search {
        /** Compares the query with each of the best-selling titles. */
        static Book closest(String query) {
            Book best = null;
            int fewest = Integer.MAX_VALUE;
            for (Book book : BOOKS.subList(0, 500)) {
                int edits = distance(query, book.title());
                if (edits < fewest) {
                    fewest = edits;
                    best = book;
                }
            }
            return best;
        }

        static int distance(String from, String to) {
            char[] a = from.toCharArray(), b = to.toCharArray();
            int[] row = new int[b.length + 1];
            for (int i = 0; i < a.length; i++) {
                int corner = row[0];
                row[0] = i + 1;
                for (int j = 0; j < b.length; j++) {
                    int same = a[i] == b[j] ? corner : corner + 1;
                    corner = row[j + 1];
                    int step = (row[j] < corner ? row[j] : corner) + 1;
                    row[j + 1] = same < step ? same : step;
                }
            }
            return row[b.length];
        }
    }

    static class Catalog {
        static List<Book> cheapest(int count) {
            List<Book> sorted = new ArrayList<>(BOOKS);
            sorted.sort(Comparator.comparingInt(Book::cents));
            return sorted.subList(0, count);
        }

        static String render(List<Book> books) {
            StringBuilder page = new StringBuilder();
            for (Book book : books) {
                page.append(String.format("%s, %d cents%n", book.title(), book.cents()));
            }
            return page.toString();
        }
    }

    static class Ledger {
        final Map<String, Integer> royalties = new TreeMap<>();

        synchronized void record(Book book) {
            royalties.merge(book.author(), book.cents(), Integer::sum);
        }

        /** Holds the lock for far too long. */
        synchronized Map<String, Integer> audit() {
            Map<String, Integer> stock = new TreeMap<>();
            for (int round = 0; round < 25; round++) {
                BOOKS.forEach(book -> stock.merge(book.author(), book.cents(), Integer::sum));
            }
            pause(25);
            return stock;
        }
    }

    static void search(Random random) {
        lastResult = Search.closest(words(random, 4));
    }

    static void browse(Random random) {
        lastResult = Catalog.render(Catalog.cheapest(200 + random.nextInt(1000)));
    }

    static void buy(Random random) {
        LEDGER.record(Search.closest(words(random, 2)));
    }

    static void serve(Random random) {
        while (open) {
            switch (random.nextInt(5)) {
                case 0, 1 -> search(random);
                case 2, 3 -> browse(random);
                default -> buy(random);
            }
            if (random.nextInt(150) == 0) {
                pause(300);
            }
        }
    }

    static void keepBooks() {
        while (open) {
            lastResult = LEDGER.audit();
            pause(300);
        }
    }

    static String words(Random random, int count) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 7 * count; i++) {
            text.append(i % 7 == 6 ? ' ' : (char) ('a' + random.nextInt(26)));
        }
        return text.toString();
    }

    static void pause(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            open = false;
        }
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int i = 0; i < 4000; i++) {
            BOOKS.add(new Book(words(random, 5), words(random, 1), random.nextInt(5000)));
        }
        for (int i = 1; i <= 3; i++) {
            Random own = new Random(i);
            new Thread(() -> serve(own), "clerk-" + i).start();
        }
        new Thread(Bookshop::keepBooks, "accountant").start();
        pause(8000);
        open = false;
    }
}
