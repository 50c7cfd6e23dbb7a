import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Patched call sites, faults as null checks, stack overflow, safepoints, garbage and a child. */
public class Engine {
    static int length(int[] array) {
        return array.length;
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static long churn(int seed) {
        IntUnaryOperator[] steps = {x -> x * 31, x -> x ^ x >>> 7, x -> x + 12345, x -> -x};
        List<int[]> kept = new ArrayList<>();
        long sum = 0;
        for (int i = 0; i < 5_000_000; i++) {
            seed = steps[i % (1 + i / 1_250_000)].applyAsInt(seed + i);
            int[] array = i % 700_001 == 700_000 ? null : new int[seed & 15];
            try {
                sum += length(array) + seed / (i % 900_001);
            } catch (NullPointerException | ArithmeticException expected) {
                sum++;
            }
            if (i % 100 == 0) kept.add(array);
        }
        return sum + kept.size();
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(IntStream.range(0, 8).parallel().mapToLong(Engine::churn).sum());
        System.gc();
        try {
            overflow(0);
        } catch (StackOverflowError expected) {
            System.out.println("overflow");
        }
        System.out.println(new ProcessBuilder("sh", "-c", "exit 5").start().waitFor());
    }
}
