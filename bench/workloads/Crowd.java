import java.util.concurrent.Semaphore;

/** Has as many threads waiting at once as its argument says. */
public class Crowd {
    public static void main(String[] arguments) {
        int count = Integer.parseInt(arguments[0]);
        Semaphore leave = new Semaphore(0);

        for (int i = 0; i < count; i++)
            new Thread(leave::acquireUninterruptibly).start();
        leave.release(count);
    }
}
