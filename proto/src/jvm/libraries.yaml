# Where `jvm-call` hooks each library, and how it reads each matcher. A library has rows of:
#
#   types      classes or interfaces. All that extends or implements one is hooked too.
#   methods    as for `jvm-method`. A last parameter of ... stands for any more.
#   is         matchers whose value is the same for every call of the row.
#   read       the other matchers, each with its expression.
#   remembers  the row never acts. It notes a call's first argument under the call's result.
#
# A row that lacks one of a fault's matchers is not hooked. `derive` gives each row further
# matchers, with {name} standing for one of its own expressions.
#
# An expression is   CHAIN [or CHAIN]... [on CHAIN [or CHAIN]...] [| CONVERSION]...
#
#   CHAIN       starts with this, $N (an argument), method (its name) or remembered, and goes on
#               with .getter(), .field, .key (of a map) or .N (an index). It must change nothing.
#   or          the first that has a value counts. That spans a library's versions.
#   on          the scheme and host to put before a bare path.
#   CONVERSION  one of those in Conversion.java.

servlet:
  rows:
    - types: [javax.servlet.Servlet, jakarta.servlet.Servlet]
      methods: ["service(ServletRequest,ServletResponse)"]
      read:
        method: $0.getMethod()
        path: $0.getRequestURI()
        query: $0.getQueryString() | decoded

jdbc:
  derive:
    statement: "{sql} | statement"
    table: "{sql} | tables"
    driver: "{url} | driver"
    host: "{url} | host"
    port: "{url} | port"
    database: "{url} | database"
  rows:
    - types: [java.sql.Statement]
      methods: ["execute*(String,...)"]
      read:
        sql: $0
        url: this.getConnection().getMetaData().getURL()
    # JDBC cannot say what was prepared. For what was before the fault, these ask PostgreSQL, H2,
    # MySQL, MariaDB 2, SQL Server, Oracle, and SQLite and MariaDB 3.
    - types: [java.sql.Statement]
      methods: [execute(), executeQuery(), executeUpdate(), executeLargeUpdate(), executeBatch(), executeLargeBatch()]
      read:
        sql: >-
          this.preparedQuery.query.getNativeSql() or this.command.sql or this.getPreparedSql()
          or this.sqlQuery or this.userSQL or this.getOriginalSql() or remembered or this.sql
        url: this.getConnection().getMetaData().getURL()
    - types: [java.sql.Connection]
      methods: ["prepareStatement(String,...)", "prepareCall(String,...)"]
      remembers: true

pool:
  # Of Hikari, DBCP 2, Druid and Tomcat's pool, and c3p0.
  size: this.getMaximumPoolSize() or this.getMaxTotal() or this.getMaxActive() or this.getMaxPoolSize()
  rows:
    - types: [javax.sql.DataSource]
      methods: [getConnection]
      read:
        name: this.getPoolName() or this.getName() or this.getJmxName() or this.getDataSourceName()
        class: this.getClass().getName()

http:
  derive:
    url: "{full-url} | address"
    host: "{full-url} | host"
    port: "{full-url} | port"
    path: "{full-url} | path"
  rows:
    - types: [org.apache.commons.httpclient.HttpClient]
      methods: ["executeMethod(HostConfiguration,HttpMethod,HttpState)"]
      is: {client: httpclient3}
      read:
        method: $1.getName()
        full-url: $1.getURI().toString() on $0.getHostURL() or this.getHostConfiguration().getHostURL()
    - types: [org.apache.http.impl.client.CloseableHttpClient]
      methods: ["doExecute(HttpHost,HttpRequest,...)"]
      is: {client: httpclient4}
      read:
        method: $1.getRequestLine().getMethod()
        full-url: $1.getRequestLine().getUri() on $0.toURI()
    - types: [org.apache.hc.client5.http.impl.classic.CloseableHttpClient]
      methods: ["doExecute(HttpHost,ClassicHttpRequest,...)"]
      is: {client: httpclient5}
      read:
        method: $1.getMethod()
        full-url: $1.getUri().toString() on $0.toURI()
    - types: [okhttp3.RealCall, okhttp3.internal.connection.RealCall]
      methods: ["getResponseWithInterceptorChain*()"]
      is: {client: okhttp}
      read:
        method: this.request().method()
        full-url: this.request().url()
    - types: [org.springframework.web.client.RestTemplate]
      methods: ["doExecute(URI,...)"]
      is: {client: resttemplate}
      read:
        method: $1.name() or $2.name()
        full-url: $0
    - types: [org.asynchttpclient.AsyncHttpClient, com.ning.http.client.AsyncHttpClient]
      methods: ["executeRequest(Request,AsyncHandler)"]
      is: {client: asynchttpclient}
      read:
        method: $0.getMethod()
        full-url: $0.getUrl()
    # Its public methods are called many times for one request.
    - types: [sun.net.www.protocol.http.HttpURLConnection]
      methods: [writeRequests()]
      is: {client: urlconnection}
      read:
        method: this.getRequestMethod()
        full-url: this.getURL()
    - types: [java.net.http.HttpClient]
      methods: ["send(HttpRequest,...)", "sendAsync(HttpRequest,...)"]
      is: {client: jdk}
      read:
        method: $0.method()
        full-url: $0.uri()

grpc:
  derive:
    service: "{full-method} | before-slash"
    method: "{full-method} | after-slash"
  rows:
    - types: [io.grpc.internal.ManagedChannelImpl]
      methods: ["newCall(MethodDescriptor,CallOptions)"]
      is: {side: client}
      read:
        full-method: $0.getFullMethodName()
    - types: [io.grpc.ServerCallHandler]
      methods: ["startCall(ServerCall,Metadata)"]
      is: {side: server}
      read:
        full-method: $0.getMethodDescriptor().getFullMethodName()

rabbitmq:
  rows:
    - types: [com.rabbitmq.client.Channel]
      methods: [basicPublish]
      is: {side: producer}
      read:
        exchange: $0
        routing-key: $1
    - types: [com.rabbitmq.client.Consumer]
      methods: ["handleDelivery(String,Envelope,...)"]
      is: {side: consumer}
      read:
        exchange: $1.getExchange()
        routing-key: $1.getRoutingKey()

mongodb:
  rows:
    - types: [com.mongodb.client.MongoCollection]
      methods: [find*, insert*, update*, replace*, delete*, count*, estimatedDocumentCount, distinct,
                aggregate, mapReduce, bulkWrite, createIndex*, drop*]
      read:
        operation: method
        database: this.getNamespace().getDatabaseName()
        collection: this.getNamespace().getCollectionName()

zookeeper:
  rows:
    - types: [org.apache.zookeeper.ZooKeeper]
      methods: ["create(String,...)", "delete(String,...)", "exists(String,...)", "getData(String,...)",
                "setData(String,...)", "getChildren(String,...)", "getACL(String,...)",
                "setACL(String,...)", "sync(String,...)"]
      read:
        operation: method
        path: $0

log:
  rows:
    - types: [org.apache.logging.log4j.core.Appender]
      methods: [append(LogEvent)]
      is: {framework: log4j2}
      read:
        logger: $0.getLoggerName()
        level: $0.getLevel()
    - types: [ch.qos.logback.core.Appender]
      methods: [doAppend]
      is: {framework: logback}
      read:
        logger: $0.getLoggerName()
        level: $0.getLevel()
    - types: [java.util.logging.Handler]
      methods: [publish(LogRecord)]
      is: {framework: jul}
      read:
        logger: $0.getLoggerName()
        level: $0.getLevel()

# From here on the rows were read against each library's source, and are tested on stand-ins.

dubbo:
  rows:
    - types: [org.apache.dubbo.rpc.protocol.AbstractInvoker, com.alibaba.dubbo.rpc.protocol.AbstractInvoker]
      methods: [invoke(Invocation)]
      is: {side: consumer}
      read: &dubbo
        service: this.getUrl().getServiceInterface()
        method: $0.getMethodName()
        version: this.getUrl().getVersion() or this.getUrl().getParameters().version
        group: this.getUrl().getGroup() or this.getUrl().getParameters().group
        application: >-
          this.getUrl().getRemoteApplication() or this.getUrl().getApplication()
          or this.getUrl().getParameters().application
    - types: [org.apache.dubbo.rpc.proxy.AbstractProxyInvoker, com.alibaba.dubbo.rpc.proxy.AbstractProxyInvoker]
      methods: [invoke(Invocation)]
      is: {side: provider}
      read: *dubbo

jedis:
  rows:
    # Jedis 4 and later.
    - types: [redis.clients.jedis.Connection]
      methods: [sendCommand(CommandArguments)]
      read:
        command: $0.getCommand().getRaw()
        key: $0.1.getRaw()
        host: &jedis-host this.socketFactory.getHostAndPort().getHost() or this.getHost()
        port: &jedis-port this.socketFactory.getHostAndPort().getPort() or this.getPort()
    - types: [redis.clients.jedis.Connection]
      methods: ["sendCommand(ProtocolCommand,byte[][])"]
      read:
        command: $0.getRaw()
        key: $1.0
        host: *jedis-host
        port: *jedis-port

lettuce:
  rows:
    # Its command handler runs on Netty's thread, where a delay would hold every connection.
    - types: [io.lettuce.core.RedisChannelHandler]
      methods: [dispatch(RedisCommand)]
      read:
        command: $0.getType().getBytes()
        key: $0.getArgs().getFirstEncodedKey()

redisson:
  rows:
    - types: [org.redisson.command.CommandAsyncService]
      methods: ["async(boolean,NodeSource,Codec,RedisCommand,Object[],...)"]
      read:
        command: $3.getName()
        key: $4.0
    # A cached script does not pass the method above.
    - types: [org.redisson.command.CommandAsyncService]
      methods: ["evalAsync(NodeSource,boolean,Codec,RedisCommand,String,List,...)"]
      read:
        command: $3.getName()
        key: $5

kafka:
  rows:
    - types: [org.apache.kafka.clients.producer.KafkaProducer]
      methods: ["send(ProducerRecord,Callback)"]
      is: {side: producer}
      read:
        topic: $0.topic()
    - types: [org.apache.kafka.clients.consumer.KafkaConsumer]
      methods: [poll(Duration), poll(long)]
      is: {side: consumer}
      read:
        topic: this.delegate.subscriptions.subscription() or this.subscriptions.subscription()
        group: >-
          this.delegate.groupId.get() or this.delegate.groupMetadata.get().get().groupId
          or this.delegate.groupMetadata.get().groupId or this.groupId.get() or this.groupId
          or this.coordinator.groupId

rocketmq:
  rows:
    - types: [org.apache.rocketmq.client.producer.DefaultMQProducer]
      methods: ["send(Message,...)", "send(Collection,...)", "sendOneway(Message,...)", "request(Message,...)",
                "sendMessageInTransaction(Message,...)"]
      is: {side: producer}
      read:
        topic: $0.getTopic() or $0.0.getTopic()
        group: this.getProducerGroup()
    - types: [org.apache.rocketmq.client.impl.MQClientAPIImpl]
      methods: ["pullMessage(String,PullMessageRequestHeader,...)"]
      is: {side: consumer}
      read:
        topic: $1.getTopic()
        group: $1.getConsumerGroup()
