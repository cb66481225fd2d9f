# Progress bars and the summary do the talking. Set `kedro` to INFO to follow each node.
version: 1
disable_existing_loggers: false
handlers:
  console:
    class: logging.StreamHandler
    level: INFO
loggers:
  kedro:
    level: CRITICAL
root:
  level: ERROR
  handlers: [console]
