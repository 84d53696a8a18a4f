# Values as raw vectors, to and from Python. s4vm_formula/_r/wire.py is the other end, and
# describes the format. A missing number stays missing; logicals and text must not be missing.

wire_kinds <- c("NULL", "logical", "double", "character", "list", "message", "raw")

encode <- function(value) {
  stream <- rawConnection(raw(), "wb")
  on.exit(close(stream))
  write_value(value, stream)
  rawConnectionValue(stream)
}

decode <- function(message) {
  stream <- rawConnection(message)
  on.exit(close(stream))
  read_value(stream)
}

write_value <- function(value, stream) {
  write <- function(cells, ...) writeBin(cells, stream, ..., endian = "little")
  kind <- if (is.numeric(value)) "double" else typeof(value)
  shape <- switch(kind, "NULL" = , list = NULL, double = dim(as.array(value)), length(value))
  write(c(match(kind, wire_kinds) - 1L, length(shape), shape))
  switch(kind,
    raw = ,
    logical = write(as.raw(value)),
    double = write(as.double(value)),
    character = {
      texts <- lapply(enc2utf8(value), charToRaw)
      write(lengths(texts, use.names = FALSE))
      write(as.raw(unlist(texts)))
    },
    list = for (item in c(list(as.character(names(value))), value)) write_value(item, stream)
  )
}

read_value <- function(stream) {
  read <- function(what, n) readBin(stream, what, n, endian = "little")
  kind <- wire_kinds[read("integer", 1) + 1]
  shape <- read("integer", read("integer", 1))
  cells <- switch(kind,
    logical = as.logical(read("raw", prod(shape))),
    raw = read("raw", shape),
    double = read("double", prod(shape)),
    character = {
      texts <- vapply(read("integer", shape), function(size) rawToChar(read("raw", size)), "")
      `Encoding<-`(texts, "UTF-8")
    },
    list = lapply(setNames(nm = read_value(stream)), function(name) read_value(stream)),
    message = {
      kinds <- read_value(stream)
      in_r_words(kinds, lapply(kinds, function(kind) read_value(stream)))
    }
  )
  if (length(shape) > 1) array(cells, shape) else cells
}
