import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Ledger SIZE PADDING: a pool of threads fills sorted maps. */
public class Ledger {
    static int fill(int job) {
        TreeMap<String, Integer> accounts = new TreeMap<>();
        for (int n = 0; n < 2000; n++)
            accounts.merge(Integer.toString((n * n + job) % 997), n, Integer::sum);
        return accounts.size();
    }

    public static void main(String[] arguments) throws Exception {
        int total = Integer.parseInt(arguments[1]) / 20;
        while (total > 0)
            total--;
        ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        List<Future<Integer>> results = new ArrayList<>();
        for (int n = 0; n < Integer.parseInt(arguments[0]) * 8; n++) {
            int job = n;
            results.add(pool.submit(() -> fill(job)));
        }
        for (Future<Integer> result : results)
            total += result.get();
        pool.shutdown();
        System.out.println(total);
    }
}
