import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;

/** The average under Kafka Streams: a cached RocksDB store with a changelog topic, committed each second. */
public class OnKafkaStreams {
    private final GenericDatumReader<GenericRecord> reader;
    private BinaryDecoder decoder;
    private GenericRecord score;
    private long left;
    private Long began;

    OnKafkaStreams(long count, String schema) {
        left = count;
        reader = new GenericDatumReader<>(new Schema.Parser().parse(schema));
    }

    /** The arguments are the broker, the topic, the number of scores and their schema. */
    public static void main(String[] arguments) {
        var job = new OnKafkaStreams(Long.parseLong(arguments[2]), arguments[3]);
        var topology = new StreamsBuilder();
        // Field definitions have no key, so the aggregation passes them over.
        topology.stream(arguments[1], Consumed.with(Serdes.String(), Serdes.ByteArray()))
                .groupByKey()
                .aggregate(() -> 0.5, job::step, Materialized.with(Serdes.String(), Serdes.Double()));
        var config = new StreamsConfig(Map.of(
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[0],
                StreamsConfig.APPLICATION_ID_CONFIG, arguments[1] + "-streams",
                StreamsConfig.STATE_DIR_CONFIG, "state",
                StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000,
                StreamsConfig.ENABLE_METRICS_PUSH_CONFIG, false));
        new KafkaStreams(topology.build(), config).start();
    }

    /** The last score ends the process, with no wait for a commit. */
    Double step(String key, byte[] message, Double before) {
        if (began == null) {
            began = System.nanoTime();
        }
        read(message);
        double penalty = Math.min(1, 2 * (Double) score.get("contradiction_penalty"));
        double confidence = 0.8 * before + 0.2 * (Double) score.get("pass_rate") * (1 - penalty);
        if (--left == 0) {
            System.out.printf(Locale.ROOT, "{\"seconds\": %f, \"key\": \"%s\", \"confidence\": %s}%n",
                    (System.nanoTime() - began) / 1e9, key, confidence);
            Runtime.getRuntime().halt(0);
        }
        return confidence;
    }

    private void read(byte[] message) {
        decoder = DecoderFactory.get().binaryDecoder(message, 5, message.length - 5, decoder);
        try {
            score = reader.read(score, decoder);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
