import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Recursion, allocation, sorting, maps and streams. The argument is the number of rounds. */
public class Mixed {
    record Node(Node left, Node right) {
        static Node of(int depth) {
            return depth == 0 ? null : new Node(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    static long oneRound(int round) {
        List<Integer> numbers = IntStream.range(0, 60000).mapToObj(i -> (i * 7919 + round) % 10007)
                .sorted((a, b) -> b - a).toList();
        Map<String, Long> seen = numbers.stream().map(n -> "w" + Integer.toHexString(n % 512))
                .collect(Collectors.groupingBy(word -> word, Collectors.counting()));
        return Node.of(18).size() + seen.get("w1") + numbers.get(round);
    }

    public static void main(String[] arguments) {
        System.out.println(
                IntStream.range(0, Integer.parseInt(arguments[0])).mapToLong(Mixed::oneRound).sum());
    }
}
