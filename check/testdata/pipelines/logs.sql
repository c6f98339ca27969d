--
-- Web and application logs, with the migrations that they have been through. Valid from 6.1.
--

CREATE STREAM lines (line STRING) WITH (KAFKA_TOPIC='syslog', VALUE_FORMAT='KAFKA', PARTITIONS=2);
CREATE STREAM hits (ip STRING, `@timestamp` STRING, url STRING, status INT, bytes_sent BIGINT, agent STRING, "userId" STRING, body STRING, labels MAP<STRING, STRING>) WITH (KAFKA_TOPIC='nginx', VALUE_FORMAT='JSON', PARTITIONS=2, TIMESTAMP='`@timestamp`', TIMESTAMP_FORMAT='dd/MMM/yyyy:HH:mm:ss Z');
CREATE TABLE blocked (ip VARCHAR PRIMARY KEY, reason VARCHAR) WITH (KAFKA_TOPIC='blocked', VALUE_FORMAT='delimited', PARTITIONS=2, REPLICAS=1);
CREATE STREAM parsed WITH (VALUE_FORMAT='JSON') AS SELECT REGEXP_EXTRACT('^<(\d+)>', line, 1) AS priority, REGEXP_EXTRACT('(?<=host=)[\w.-]++', line) AS host, REGEXP_SPLIT_TO_ARRAY(line, '\s+') AS words, SPLIT_TO_MAP(line, ' ', '=') AS pairs FROM lines;
CREATE STREAM severities AS SELECT host, CAST(priority AS INT) % 8 AS severity, ELT(CAST(priority AS INT) % 8 + 1, 'emerg', 'alert', 'crit') AS word, pairs['user'] AS who, words[3] AS program FROM parsed;
CREATE STREAM scrubbed AS SELECT REGEXP_REPLACE(line, '\b\d{1,3}(\.\d{1,3}){3}\b', 'x.x.x.x') AS line FROM lines WHERE INSTR(line, 'DEBUG') = 0;
CREATE STREAM pages AS SELECT ip, URL_EXTRACT_PATH(url) AS path, URL_EXTRACT_PARAMETER(url, 'q') AS term, status / 100 AS class, `userId` FROM hits WHERE url NOT LIKE '%/health\_%' ESCAPE '!';
CREATE STREAM bodies AS SELECT ip, EXTRACTJSONFIELD(body, '$.error.code') AS code, CAST(EXTRACTJSONFIELD(body, '$.items[0].ms') AS DOUBLE) AS ms FROM hits WHERE JSON_ARRAY_CONTAINS(EXTRACTJSONFIELD(body, '$.flags'), 'slow');
CREATE STREAM bots AS SELECT h.ip, h.agent FROM hits h WHERE LCASE(h.agent) LIKE '%bot%' OR h.labels['bot'] = 'true' OR h.agent IS NULL;
CREATE STREAM summaries AS SELECT ip + ' ' + CAST(status AS STRING) AS short, CONCAT_WS(' ', ip, url, agent) AS full_line, SUBSTRING(url, 1, 80) AS cut, LPAD(CAST(bytes_sent AS VARCHAR), 10, '0') AS padded, UUID() AS id FROM hits;
CREATE STREAM flags AS SELECT ip, (status >= 500) AS failed, (status BETWEEN 400 AND 499) AS refused, (agent IS NULL) AS anonymous FROM hits;
CREATE STREAM stamped WITH (TIMESTAMP='ms') AS SELECT ip, STRINGTOTIMESTAMP(`@timestamp`, 'dd/MMM/yyyy:HH:mm:ss Z', 'UTC') AS ms FROM hits;
CREATE STREAM named WITH (VALUE_FORMAT='AVRO', VALUE_AVRO_SCHEMA_FULL_NAME='com.example.Hit') AS SELECT ip, `@timestamp` AS at_text, `userId` FROM hits;
CREATE STREAM allowed AS SELECT hits.ip, url FROM hits LEFT JOIN blocked ON hits.ip = blocked.ip WHERE blocked.reason IS NULL;
CREATE STREAM by_user AS SELECT `userId`, url FROM hits PARTITION BY `userId`;
CREATE STREAM by_subnet AS SELECT * FROM hits PARTITION BY SUBSTRING(ip, 1, 7);
CREATE STREAM subnet_errors AS SELECT ksql_col_0, status FROM by_subnet WHERE status > 499;
CREATE STREAM probes AS SELECT h.ip, url, severity FROM hits h JOIN severities s WITHIN 5 MINUTES ON h.ip = s.host;
CREATE TABLE visits AS SELECT ip, COUNT(*) AS n, COLLECT_LIST(url) AS trail, TIMESTAMPTOSTRING(WINDOWSTART, 'HH:mm:ss') AS began FROM hits WINDOW SESSION (30 MINUTES, RETENTION 2 DAYS, GRACE PERIOD 1 HOUR) GROUP BY ip;
CREATE TABLE error_rate AS SELECT path, CAST(SUM(CASE WHEN class = 5 THEN 1 ELSE 0 END) AS DOUBLE) / CAST(COUNT(*) AS DOUBLE) AS rate FROM pages WINDOW HOPPING (SIZE 10 MINUTES, ADVANCE BY 1 MINUTE) GROUP BY path HAVING COUNT(*) > 50;
CREATE TABLE traffic AS SELECT status, SUM(bytes_sent) / 1048576 AS mb, TOPKDISTINCT(bytes_sent, 3) AS largest, COUNT(DISTINCT_HOSTS(ip)) AS hosts FROM hits GROUP BY status;
CREATE TABLE pairs WITH (KEY_FORMAT='JSON') AS SELECT ip, status, COUNT(*) AS n FROM hits GROUP BY ip, status;
CREATE TABLE busy AS SELECT * FROM pairs WHERE n > 100;
CREATE TABLE reasons AS SELECT reason, COUNT(*) AS n FROM blocked GROUP BY reason;
CREATE STREAM failures AS SELECT time, message->deserializationError->errorMessage AS why FROM ksql_processing_log WHERE level = 'ERROR' AND message->type = 0;
CREATE TABLE failing AS SELECT logger, COUNT(*) AS n FROM ksql_processing_log GROUP BY logger;

CREATE STREAM alerts (host STRING KEY, text STRING) WITH (KAFKA_TOPIC='alerts', VALUE_FORMAT='JSON', PARTITIONS=2);
INSERT INTO alerts VALUES ('web1', 'installed');
INSERT INTO alerts SELECT host, word AS text FROM severities WHERE severity < 2 PARTITION BY host;
CREATE STREAM pager AS SELECT * FROM alerts;
ALTER STREAM alerts ADD COLUMN team STRING;
INSERT INTO alerts VALUES ('web1', 'upgraded', 'ops');
CREATE OR REPLACE STREAM bots AS SELECT ip, agent, url FROM hits WHERE LCASE(agent) LIKE '%bot%';
CREATE STREAM bot_pages AS SELECT url FROM bots;

CREATE STREAM scratch (id INT KEY, note STRING) WITH (KAFKA_TOPIC='scratch', VALUE_FORMAT='JSON', PARTITIONS=1);
INSERT INTO scratch VALUES (1, 'smoke test');
CREATE STREAM scratch_copy AS SELECT * FROM scratch;
CREATE STREAM IF NOT EXISTS scratch_copy AS SELECT * FROM scratch;
TERMINATE CSAS_SCRATCH_COPY_9;
DROP STREAM scratch_copy;
DROP STREAM IF EXISTS scratch;

CREATE TABLE limits (name STRING PRIMARY KEY, most INT) WITH (KAFKA_TOPIC='limits', VALUE_FORMAT='JSON', PARTITIONS=2);
INSERT INTO limits (name, most) VALUES ('hits', 100);
DROP TABLE limits;
CREATE TABLE limits (name STRING PRIMARY KEY, per_second DOUBLE) WITH (KAFKA_TOPIC='limits_v2', VALUE_FORMAT='JSON', PARTITIONS=2);
INSERT INTO limits (name, per_second) VALUES ('hits', 1.5);
SHOW STREAMS;
SELECT * FROM visits WHERE ip = '10.0.0.1';
