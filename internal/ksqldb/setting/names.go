package setting

// The names that ksqlDB 8.0 lets SET change, by the type of their values. Those that do
// not start with "ksql." belong to Kafka Streams or its clients.
const (
	textNames = `
application.id application.server client.id client.rack group.id group.instance.id group.remote.assignor
interceptor.classes ksql.connect.basic.auth.credentials.file ksql.connect.url ksql.connect.worker.config
ksql.error.classifier.regex ksql.metastore.backup.location ksql.metrics.tags.custom ksql.output.topic.name.prefix
ksql.persistence.default.format.key ksql.persistence.default.format.value ksql.persistent.prefix
ksql.properties.overrides.denylist ksql.queryanonymizer.cluster_namespace ksql.schema.registry.url ksql.service.id
ksql.transient.prefix metric.reporters partition.assignment.strategy rack.aware.assignment.tags
request.ksql.query.pull.partition request.ksql.query.push.catchup.consumer.group
request.ksql.query.push.continuation.token sasl.jaas.config sasl.kerberos.kinit.cmd sasl.kerberos.service.name
sasl.mechanism sasl.oauthbearer.expected.audience sasl.oauthbearer.expected.issuer sasl.oauthbearer.jwks.endpoint.url
sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name sasl.oauthbearer.token.endpoint.url
security.providers state.dir task.assignor.class topic.cleanup.policy topic.compression.gzip.level
topic.compression.lz4.level topic.compression.type topic.compression.zstd.level topic.delete.retention.ms
topic.file.delete.delay.ms topic.flush.messages topic.flush.ms topic.index.interval.bytes topic.local.retention.bytes
topic.local.retention.ms topic.max.compaction.lag.ms topic.max.message.bytes topic.message.downconversion.enable
topic.message.timestamp.after.max.ms topic.message.timestamp.before.max.ms topic.message.timestamp.type
topic.min.cleanable.dirty.ratio topic.min.compaction.lag.ms topic.min.insync.replicas topic.preallocate
topic.remote.log.copy.disable topic.remote.log.delete.on.disable topic.remote.storage.enable topic.retention.bytes
topic.retention.ms topic.segment.bytes topic.segment.index.bytes topic.segment.jitter.ms topic.segment.ms
topic.unclean.leader.election.enable transactional.id upgrade.from windowed.inner.class.serde`

	classNames = `
default.client.supplier default.deserialization.exception.handler default.key.serde default.list.key.serde.inner
default.list.key.serde.type default.list.value.serde.inner default.list.value.serde.type
default.production.exception.handler default.timestamp.extractor default.value.serde deserialization.exception.handler
dsl.store.suppliers.class key.deserializer key.serializer ksql.connect.request.headers.plugin ksql.metrics.extension
ksql.security.extension.class partitioner.class processing.exception.handler processor.wrapper.class
production.exception.handler rocksdb.config.setter sasl.client.callback.handler.class
sasl.login.callback.handler.class sasl.login.class value.deserializer value.serializer`

	booleanNames = `
allow.auto.create.topics check.crcs enable.auto.commit enable.idempotence enable.metrics.push exclude.internal.topics
internal.leave.group.on.close internal.throw.on.fetch.stable.offset.unsupported ksql.cast.strings.preserve.nulls
ksql.client.ip_port.configuration.enabled ksql.connect.basic.auth.credentials.reload ksql.create.or.replace.enabled
ksql.endpoint.migrate.query ksql.insert.into.values.enabled ksql.json_sr.converter.deserializer.enabled
ksql.lambdas.enabled ksql.nested.error.set.null ksql.new.query.planner.enabled ksql.persistence.wrap.single.values
ksql.query.pull.enable.standby.reads ksql.query.pull.interpreter.enabled ksql.query.pull.limit.clause.enabled
ksql.query.pull.metrics.enabled ksql.query.pull.range.scan.enabled ksql.query.pull.stream.enabled
ksql.query.pull.table.scan.enabled ksql.query.push.v2.alos.enabled ksql.query.push.v2.continuation.tokens.enabled
ksql.query.push.v2.enabled ksql.query.push.v2.interpreter.enabled ksql.query.push.v2.metrics.enabled
ksql.query.push.v2.registry.installed ksql.queryanonymizer.logs_enabled ksql.runtime.feature.shared.enabled
ksql.suppress.enabled ksql.timestamp.throw.on.invalid ksql.transient.query.cleanup.service.enable
ksql.udf.collect.metrics ksql.udf.enable.security.manager ksql.udfs.enabled ksql.variable.substitution.enable
partitioner.adaptive.partitioning.enable partitioner.ignore.keys request.ksql.debug.request
request.ksql.internal.request request.ksql.query.pull.skip.forwarding request.ksql.query.push.skip.forwarding
sasl.oauthbearer.header.urlencode`

	shortNames = `
ksql.internal.topic.min.insync.replicas ksql.internal.topic.replicas sasl.login.refresh.buffer.seconds
sasl.login.refresh.min.period.seconds`

	integerNames = `
auto.commit.interval.ms batch.size buffered.records.per.partition compression.gzip.level compression.lz4.level
compression.zstd.level default.api.timeout.ms delivery.timeout.ms fetch.max.bytes fetch.max.wait.ms fetch.min.bytes
heartbeat.interval.ms ksql.assert.schema.default.timeout.ms ksql.assert.topic.default.timeout.ms
ksql.query.error.max.queue.size ksql.query.pull.max.concurrent.requests ksql.query.pull.max.hourly.bandwidth.megabytes
ksql.query.pull.max.qps ksql.query.pull.router.thread.pool.size ksql.query.pull.thread.pool.size
ksql.query.push.v2.max.catchup.consumers ksql.query.push.v2.max.hourly.bandwidth.megabytes
ksql.query.status.running.threshold.seconds ksql.shared.runtimes.count
ksql.transient.query.cleanup.service.initial.delay.seconds ksql.transient.query.cleanup.service.period.seconds
max.in.flight.requests.per.connection max.partition.fetch.bytes max.poll.interval.ms max.poll.records max.request.size
max.warmup.replicas metrics.num.samples num.standby.replicas num.stream.threads rack.aware.assignment.non_overlap_cost
rack.aware.assignment.traffic_cost receive.buffer.bytes replication.factor request.timeout.ms retries
sasl.login.connect.timeout.ms sasl.login.read.timeout.ms sasl.oauthbearer.clock.skew.seconds send.buffer.bytes
session.timeout.ms transaction.timeout.ms`

	bigintNames = `
acceptable.recovery.lag buffer.memory cache.max.bytes.buffering commit.interval.ms connections.max.idle.ms
ksql.authorization.cache.expiry.time.secs ksql.authorization.cache.max.entries ksql.connect.request.timeout.ms
ksql.fetch.remote.hosts.max.timeout.seconds ksql.query.cleanup.shutdown.timeout.ms
ksql.query.persistent.max.bytes.buffering.total ksql.query.pull.forwarding.timeout.ms
ksql.query.pull.max.allowed.offset.lag ksql.query.push.v2.catchup.consumer.msg.window
ksql.query.push.v2.latest.reset.age.ms ksql.query.push.v2.new.latest.delay.ms ksql.query.retry.backoff.initial.ms
ksql.query.retry.backoff.max.ms ksql.query.transient.max.bytes.buffering.total
ksql.sink.window.change.log.additional.retention ksql.suppress.buffer.size.bytes
ksql.websocket.connection.max.timeout.ms linger.ms log.summary.interval.ms max.block.ms max.task.idle.ms
metadata.max.age.ms metadata.max.idle.ms metadata.recovery.rebootstrap.trigger.ms metrics.sample.window.ms
partitioner.availability.timeout.ms poll.ms probing.rebalance.interval.ms reconnect.backoff.max.ms
reconnect.backoff.ms repartition.purge.interval.ms retry.backoff.max.ms retry.backoff.ms
sasl.kerberos.min.time.before.relogin sasl.login.retry.backoff.max.ms sasl.login.retry.backoff.ms
sasl.oauthbearer.jwks.endpoint.refresh.ms sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms
sasl.oauthbearer.jwks.endpoint.retry.backoff.ms socket.connection.setup.timeout.max.ms
socket.connection.setup.timeout.ms state.cleanup.delay.ms statestore.cache.max.bytes task.timeout.ms window.size.ms
windowstore.changelog.additional.retention.ms`

	doubleNames = `
sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor sasl.login.refresh.window.factor
sasl.login.refresh.window.jitter`

	// These pass a SET, but then fail the statements after it.
	fixedNames = `
bootstrap.servers ksql.extension.dir ksql.query.persistent.active.limit ksql.pull.queries.enable ksql.hidden.topics
ksql.readonly.topics ksql.source.table.materialization.enabled ksql.headers.columns.enabled`
)

// choices gives the words that some settings take. Those in upper case after "~" ignore case.
var choices = map[string]string{
	OffsetReset:                                  "earliest latest none",
	"processing.guarantee":                       "at_least_once exactly_once_v2",
	"compression.type":                           "none gzip snappy lz4 zstd",
	"acks":                                       "all -1 0 1",
	"isolation.level":                            "read_committed read_uncommitted",
	"client.dns.lookup":                          "use_all_dns_ips resolve_canonical_bootstrap_servers_only",
	"metrics.recording.level":                    "INFO DEBUG TRACE",
	"built.in.metrics.version":                   "latest",
	"default.dsl.store":                          "rocksDB in_memory",
	"rack.aware.assignment.strategy":             "none min_traffic balance_subtopology",
	"security.protocol":                          "~ PLAINTEXT SSL SASL_PLAINTEXT SASL_SSL",
	"metadata.recovery.strategy":                 "~ REBOOTSTRAP NONE",
	"group.protocol":                             "~ CONSUMER CLASSIC",
	"ksql.deployment.type":                       "selfManaged confluent",
	"ksql.access.validator.enable":               "on off auto",
	"ksql.connect.basic.auth.credentials.source": "NONE FILE",

	"topology.optimization": "none all reuse.ktable.source.topics merge.repartition.topics single.store.self.join",
}

// least gives the smallest value of the numbers that people set most.
var least = map[string]int64{"commit.interval.ms": 0, "max.poll.records": 1, "cache.max.bytes.buffering": 0}
