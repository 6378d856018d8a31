"""Apache Spark: in this process, through Spark Connect, or through a Thrift server."""

from catalog.warehouses.spark.warehouse import Spark

__all__ = ["Spark"]
