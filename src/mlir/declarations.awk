# Writes restride.mlir from the list in entry_points.c, with one line for each function.

function declare(form, shape, results) {
    printf "func.func private @restride_%s_%s_%s(%s, memref<?x%s, strided<[?], offset: ?>>) -> %s", \
        form, name, shape, memref, shape, results
    print " attributes {llvm.emit_c_interface}"
}

BEGIN {
    FS = "[(,]"
    split("i32 i64 index", shapes, " ")
    print "// Reshape by a shape operand, from librestride-mlir. `restride declare` puts those that a"
    print "// program calls into it. The manual's mlir.md says what they do."
}

/^ELEMENT\(/ {
    name = $2
    memref = "memref<*x" (name ~ /^complex_/ ? "complex<" substr(name, 9) ">" : name) ">"
    print ""
    for (k = 1; k <= 3; k++) {
        declare("reshape", shapes[k], memref)
        declare("view", shapes[k], "(" memref ", i1)")
    }
}
